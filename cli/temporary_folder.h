#pragma once

#include <filesystem>

#include <fmt/core.h>

#include "protocol/transport/crypto.h"

namespace crumple::cli {

/// Holds the log of a session that is not being recorded.
class TemporaryFolder {
public:
    TemporaryFolder()
        : path_(std::filesystem::temp_directory_path() / fmt::format("crumple-{:016x}", protocol::random_id())) {
        create_directory(path_);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace crumple::cli
