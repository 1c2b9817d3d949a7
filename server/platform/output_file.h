#pragma once

#include <filesystem>
#include <string_view>

#include "server/platform/disk.h"

namespace crumple::server {

/// A file of the system's own disk.
class OutputFile final : public DiskFile {
public:
    /// Until it is closed, is_being_written() is true of it in every process. Throws DiskError.
    static OutputFile open(const std::filesystem::path& path, Disk::Opening opening);
    /// For a path that a user gave, so these two throw InputError. It replaces a file of that name.
    static OutputFile create(const std::filesystem::path& path);
    /// Never replaces one: it takes the first numbered_path() that is free.
    static OutputFile create_numbered(const std::filesystem::path& path);
    static OutputFile standard_output();

    OutputFile(OutputFile&& other) noexcept;
    OutputFile& operator=(OutputFile&&) = delete;
    ~OutputFile() override;

    using DiskFile::write;
    void write(std::string_view text) override;
    void rewind() override;
    void allocate(std::uint64_t bytes) override;
    void sync() override;
    bool is_at(const std::filesystem::path& path) const override;

    const std::filesystem::path& path() const { return path_; }

private:
    OutputFile(int descriptor, std::filesystem::path path);

    int descriptor_;
    std::filesystem::path path_;
};

/// "a.crlog" is number 1, and is followed by "a.2.crlog", "a.3.crlog" and so on.
std::filesystem::path numbered_path(const std::filesystem::path& path, int number);

bool is_being_written(const std::filesystem::path& file);

/// A file that takes its name only once it is whole, so a failure leaves what was there before.
/// "-" is standard output. That, a pipe and a device are written to directly.
class WholeFile {
public:
    explicit WholeFile(const std::filesystem::path& path);
    WholeFile(const WholeFile&) = delete;
    WholeFile& operator=(const WholeFile&) = delete;
    ~WholeFile();

    OutputFile& file() { return file_; }
    void commit();

private:
    /// Empty if there is nothing to rename.
    std::filesystem::path destination_;
    OutputFile file_;
};

/// Whether both paths lead to one regular file, which need not exist yet.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace crumple::server
