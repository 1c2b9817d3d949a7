#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace crumple::server {

/// For AWS's Signature Version 4.
struct S3Credentials {
    std::string access_key;
    std::string secret_key;
    std::string region;
};

struct HttpCall {
    /// Such as "http://127.0.0.1:8080", or with https.
    std::string origin;
    std::string method;
    /// Already escaped.
    std::string path;
    /// JSON, or empty for none.
    std::string body;
    /// Empty for none.
    std::string bearer_token;
    /// To connect, and for any progress after that.
    int timeout_seconds = 10;
    /// Each as "Name: value".
    std::vector<std::string> headers;
    /// If there is one, it is the body.
    std::filesystem::path file;
    std::optional<S3Credentials> signer;
    /// If there is one, it is asked many times a second, and ends the call by being true.
    std::function<bool()> is_cancelled;
};

struct HttpAnswer {
    static constexpr std::size_t kMaxBodyBytes = 16 << 20;

    /// 0 if the server cannot be reached or does not answer in time. The body then says why.
    int status = 0;
    std::string body;
};

/// It goes to that origin alone: through no proxy, and after no redirection.
HttpAnswer call_http(const HttpCall& call);

}  // namespace crumple::server
