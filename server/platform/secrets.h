#pragma once

#include <filesystem>
#include <string>

#include "protocol/transport/crypto.h"

// All of these throw InputError, which names the file and never quotes what is in it.

namespace crumple::server {

inline constexpr std::size_t kMinAdminTokenLength = 16;

/// One line of visible ASCII. A byte order mark and white space around it are ignored.
std::string read_admin_token(const std::filesystem::path& file);

/// The token in `file`. If there is no such file, it is made with a random token, readable only by its owner.
std::string read_or_create_admin_token(const std::filesystem::path& file);

/// 32 bytes: raw, in hexadecimal or in Base64.
protocol::Key read_key(const std::filesystem::path& file);

/// The key in `file`, which is made in the same way if it is missing.
protocol::Key read_or_create_key(const std::filesystem::path& file);

}  // namespace crumple::server
