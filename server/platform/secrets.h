#pragma once

#include <filesystem>
#include <string>

#include "protocol/transport/crypto.h"
#include "server/platform/disk.h"

// All of these throw InputError or DiskError, which name the file and never quote what is in it.

namespace crumple::server {

inline constexpr std::size_t kMinAdminTokenLength = 16;

/// One line of visible ASCII. A byte order mark and white space around it are ignored.
std::string read_admin_token(const std::filesystem::path& file);

/// The token in `file`. If that is missing or blank, it is made with a random token, readable only by its owner.
std::string read_or_create_admin_token(const std::filesystem::path& file);

/// 32 bytes: raw, in hexadecimal or in Base64.
protocol::Key read_key(const std::filesystem::path& file);

/// The key in `file`, which is made in the same way.
protocol::Key read_or_create_key(Disk& disk, const std::filesystem::path& file);

}  // namespace crumple::server
