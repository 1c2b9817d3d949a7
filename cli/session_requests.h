#pragma once

#include <stdexcept>
#include <string>

#include "protocol/replication/ticket.h"

namespace crumple::cli {

/// The server could not be reached, or did not do as it was asked.
class ServerRefused : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct SessionAddress {
    std::string url;
    std::string session = "default";
    /// It may be empty.
    std::string admin_token;
};

// Both throw InputError for a malformed URL or session name, and otherwise ServerRefused.

/// Gives the answer to a POST of JSON to one of the session's routes, such as "commands".
std::string post_to_session(const SessionAddress& address, const std::string& route, const std::string& body);
protocol::Bytes fetch_token(const SessionAddress& address, protocol::Role role);

}  // namespace crumple::cli
