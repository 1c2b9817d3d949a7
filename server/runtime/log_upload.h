#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "server/http/http_client.h"

namespace crumple::server {

/// Puts logs into S3-compatible storage. Credentials come from AWS's variables alone: it asks no metadata service.
class LogUpload {
public:
    /// The URL is that of a bucket, with any prefix for the keys. Throws InputError, which quotes no secret.
    LogUpload(const std::string& url, const std::function<const char*(const char* name)>& environment);

    /// Returns what went wrong, or nothing.
    std::string operator()(const std::filesystem::path& log, const std::function<bool()>& is_cancelled = {}) const;

private:
    /// All but the object's name and its bytes.
    HttpCall call_{.method = "PUT"};
};

}  // namespace crumple::server
