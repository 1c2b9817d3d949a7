#pragma once

#include <filesystem>
#include <string_view>

#include "protocol/bytes.h"

namespace crumple::server {

/// An unbuffered file. Failing to create it throws InputError, and failing to write std::runtime_error. Both name it.
class OutputFile {
public:
    /// Replaces a file of that name.
    static OutputFile create(const std::filesystem::path& path);
    /// Never replaces one: "a.crlog" becomes "a.2.crlog", "a.3.crlog" and so on until the name is free.
    /// The plain name is number 1.
    static OutputFile create_numbered(const std::filesystem::path& path, int first_number = 1);
    static OutputFile standard_output();

    OutputFile(OutputFile&& other) noexcept;
    OutputFile& operator=(OutputFile&&) = delete;
    ~OutputFile();

    void write(std::string_view text);
    void write(protocol::ByteView bytes) { write({reinterpret_cast<const char*>(bytes.data()), bytes.size()}); }
    /// Waits until all that was written is on the disk.
    void sync();

    /// Until it is closed, is_being_written() is true of it in every process.
    void mark_in_use() const;

    const std::filesystem::path& path() const { return path_; }
    int number() const { return number_; }

private:
    OutputFile(int descriptor, std::filesystem::path path, int number = 1);

    int descriptor_;
    std::filesystem::path path_;
    int number_;
};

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
