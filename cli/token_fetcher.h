#pragma once

#include <stdexcept>
#include <string>

#include "protocol/bytes.h"

namespace crumple::cli {

/// The server could not be reached, or gave no token.
class TokenRefused : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Asks the server at `url` for a player's token. The admin token may be empty. Throws InputError for a malformed URL
/// or session name, and otherwise TokenRefused.
protocol::Bytes fetch_token(const std::string& url, const std::string& session, const std::string& admin_token);

}  // namespace crumple::cli
