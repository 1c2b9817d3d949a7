#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace crumple::server {

struct HttpRequest {
    std::string method;
    /// Decoded, without its query.
    std::string path;
    std::string authorization;
    std::string body;
};

struct HttpResponse {
    int status = 200;
    std::string body;
    std::string content_type = "application/json";
    std::map<std::string, std::string> headers;
    /// If there is one, its first `file_bytes` are the body.
    std::filesystem::path file;
    std::uint64_t file_bytes = 0;
};

/// {"error": message}
HttpResponse error_response(int status, const std::string& message);

}  // namespace crumple::server
