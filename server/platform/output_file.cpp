#include "server/platform/output_file.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crumple/error.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;

InputError creation_error(const fs::path& path, int code) {
    return InputError{DiskError(path, "created", code).what()};
}

int open_for_writing(const fs::path& path, int flags, mode_t mode = 0666) {
    return ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode);
}

bool is_special(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
}

fs::path resolved(const fs::path& path) {
    std::error_code error;
    const fs::path found = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : found;
}

/// /dev/stdout leads to a regular file when output is redirected, and that file must not be replaced.
bool is_standard_output(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }

OutputFile open_draft(const fs::path& path, const fs::path& destination) {
    if (is_standard_output(path)) return OutputFile::standard_output();
    if (destination.empty()) return OutputFile::create(path);
    const bool folder_is_open = ::access(destination.parent_path().c_str(), W_OK) == 0;
    if (!folder_is_open || (::access(destination.c_str(), W_OK) != 0 && errno != ENOENT)) {
        throw creation_error(path, errno);
    }
    return OutputFile::create_numbered(destination.string() + kDraftExtension);
}

}  // namespace

OutputFile::OutputFile(int descriptor, fs::path path) : descriptor_(descriptor), path_(std::move(path)) {}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

OutputFile OutputFile::create(const fs::path& path) {
    const int descriptor = open_for_writing(path, O_TRUNC);
    if (descriptor < 0) throw creation_error(path, errno);
    return {descriptor, path};
}

OutputFile OutputFile::create_numbered(const fs::path& path) {
    for (int number = 1;; ++number) {
        const fs::path name = numbered_path(path, number);
        const int descriptor = open_for_writing(name, O_EXCL);
        if (descriptor >= 0) return {descriptor, name};
        if (errno != EEXIST) throw creation_error(name, errno);
    }
}

OutputFile OutputFile::open(const fs::path& path, Disk::Opening opening) {
    const int descriptor = open_for_writing(path, opening == Disk::Opening::kAppend ? O_APPEND : O_TRUNC,
                                            opening == Disk::Opening::kSecret ? 0600 : 0666);
    if (descriptor < 0) throw DiskError(path, "created", errno);
    ::flock(descriptor, LOCK_SH | LOCK_NB);
    return {descriptor, path};
}

fs::path numbered_path(const fs::path& path, int number) {
    if (number == 1) return path;
    return path.parent_path() / fmt::format("{}.{}{}", path.stem().string(), number, path.extension().string());
}

bool is_being_written(const fs::path& file) {
    const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    const bool is_locked = ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    ::close(descriptor);
    return is_locked;
}

OutputFile OutputFile::standard_output() { return {::dup(STDOUT_FILENO), "/dev/stdout"}; }

void OutputFile::write(std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = ::write(descriptor_, text.data(), text.size());
        if (written < 0 && errno != EINTR) throw DiskError(path_, "written", errno);
        if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
    }
}

void OutputFile::rewind() {
    if (::lseek(descriptor_, 0, SEEK_SET) != 0) throw DiskError(path_, "written", errno);
}

void OutputFile::allocate(std::uint64_t bytes) {
    const int code = ::posix_fallocate(descriptor_, 0, static_cast<off_t>(bytes));
    if (code != 0) throw DiskError(path_, "written", code);
}

bool OutputFile::is_at(const fs::path& path) const {
    struct stat own{};
    struct stat named{};
    if (::fstat(descriptor_, &own) == 0 && ::stat(path.c_str(), &named) == 0) {
        return own.st_dev == named.st_dev && own.st_ino == named.st_ino;
    }
    if (errno != ENOENT) throw DiskError(path, "written", errno);
    return false;
}

void OutputFile::sync() {
    // EINVAL is a pipe or a device, which has nothing to wait for.
    if (::fsync(descriptor_) != 0 && errno != EINVAL) throw DiskError(path_, "written", errno);
}

WholeFile::WholeFile(const fs::path& path)
    : destination_(is_standard_output(path) || is_special(path) ? fs::path{} : resolved(path)),
      file_(open_draft(path, destination_)) {}

WholeFile::~WholeFile() {
    std::error_code ignored;
    if (!destination_.empty()) fs::remove(file_.path(), ignored);
}

void WholeFile::commit() {
    if (destination_.empty()) return;
    if (::rename(file_.path().c_str(), destination_.c_str()) != 0) {
        throw DiskError(destination_, "written", errno);
    }
    destination_.clear();
}

bool is_same_file(const fs::path& a, const fs::path& b) {
    std::error_code ignored;
    return !is_special(a) && (fs::equivalent(a, b, ignored) || resolved(a) == resolved(b));
}

}  // namespace crumple::server
