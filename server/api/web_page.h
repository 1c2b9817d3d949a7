#pragma once

#include <filesystem>
#include <string_view>

#include "server/http/exchange.h"

namespace crumple::server {

/// Where the browser client is for this program, in a checkout or once installed. It need not be there yet.
std::filesystem::path default_web_folder();
bool has_web_page(const std::filesystem::path& folder);

/// A file of the browser client, compressed if the request allows and the folder has it so. `name` comes from the
/// network, and is empty for the page itself. It reads the disk each time.
HttpResponse web_file(const std::filesystem::path& folder, std::string_view name, std::string_view accept_encoding);

}  // namespace crumple::server
