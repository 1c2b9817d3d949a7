#pragma once

#include <optional>
#include <string>

namespace crumple::server {

struct HttpCall {
    /// Such as "http://127.0.0.1:8080".
    std::string origin;
    std::string method;
    std::string path;
    /// JSON, or empty for none.
    std::string body;
    /// Empty for none.
    std::string bearer_token;
    /// To connect, and for each read and write.
    int timeout_seconds = 10;
};

struct HttpAnswer {
    int status = 0;
    std::string body;
};

/// Nothing, if the server cannot be reached or does not answer in time.
std::optional<HttpAnswer> call_http(const HttpCall& call);

}  // namespace crumple::server
