#pragma once

#include <filesystem>
#include <vector>

namespace crumple::content {

/// While it lives, its thread finds through files.h only types, models and images that lie in the folders. So no reader
/// of a format can forget the rule, however long the chain of files that name each other. Any other file does not
/// exist for file_exists(), and read_file() and is_inside() refuse it in the same words as a missing one.
class FileConfinement {
public:
    explicit FileConfinement(std::vector<std::filesystem::path> folders);
    FileConfinement(const FileConfinement&) = delete;
    FileConfinement& operator=(const FileConfinement&) = delete;
    ~FileConfinement();

    /// Whether this thread is confined, and the file is not one that it may read.
    static bool hides(const std::filesystem::path& file);

private:
    bool allows(const std::filesystem::path& file) const;
    /// Whether a path may go up from here without showing that a folder outside exists.
    bool may_leave(const std::filesystem::path& folder) const;

    std::vector<std::filesystem::path> folders_;
    const FileConfinement* outer_;
};

}  // namespace crumple::content
