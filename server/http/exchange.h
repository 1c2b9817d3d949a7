#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace crumple::server {

struct HttpRequest {
    std::string method;
    /// Decoded, without its query.
    std::string path;
    std::string authorization;
    std::string body;
    std::multimap<std::string, std::string> query;
    std::string accept;
    std::string last_event_id;
    /// The IP address that it came from.
    std::string peer;
};

struct HttpResponse {
    int status = 200;
    std::string body;
    std::string content_type = "application/json";
    std::map<std::string, std::string> headers;
    /// If there is one, its first `file_bytes` are the body.
    std::filesystem::path file;
    std::uint64_t file_bytes = 0;
    /// If there is one, the body is what it gives, piece by piece, until it gives nothing. It may block for a while.
    std::function<std::optional<std::string>()> stream;
};

/// {"error": message}
HttpResponse error_response(int status, const std::string& message);

}  // namespace crumple::server
