#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/transport/datagram.h"

namespace crumple::server {

/// Escapes all but letters, digits and -._~ so that the text is one segment of a path, or one value of a query.
std::string percent_encoded(std::string_view text);
/// A % that no two hexadecimal digits follow stays as it is.
std::string percent_decoded(std::string_view text);
/// What follows a URL's question mark.
std::multimap<std::string, std::string> parse_query(std::string query);
/// An IPv4 or IPv6 address in figures, as protocol::host_of gives it. Spaces may surround it.
std::optional<protocol::Address> parse_host(std::string_view text);

}  // namespace crumple::server
