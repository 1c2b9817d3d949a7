#pragma once

#include <filesystem>

namespace crumple::server {

/// Keeps a data folder for one server. The system lets go of it when the process ends, however it ends.
class FolderLock {
public:
    /// Makes the folder if need be. Throws InputError.
    explicit FolderLock(const std::filesystem::path& folder);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

private:
    int descriptor_ = -1;
};

}  // namespace crumple::server
