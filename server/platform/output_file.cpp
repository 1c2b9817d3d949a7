#include "server/platform/output_file.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "content/text/text.h"
#include "crumple/error.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;

std::string write_failure(const fs::path& path, std::string_view action, int error) {
    return fmt::format("{}: cannot be {}: {}", content::printable(path.string()), action,
                       std::generic_category().message(error));
}

int open_for_writing(const fs::path& path, int flags) {
    return ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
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
        throw InputError(write_failure(path, "created", errno));
    }
    return OutputFile::create_numbered(destination.string() + ".part");
}

}  // namespace

OutputFile::OutputFile(int descriptor, fs::path path, int number)
    : descriptor_(descriptor), path_(std::move(path)), number_(number) {}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)), number_(other.number_) {}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

OutputFile OutputFile::create(const fs::path& path) {
    const int descriptor = open_for_writing(path, O_TRUNC);
    if (descriptor < 0) throw InputError(write_failure(path, "created", errno));
    return {descriptor, path};
}

OutputFile OutputFile::create_numbered(const fs::path& path, int first_number) {
    for (int number = first_number;; ++number) {
        const std::string numbered = fmt::format("{}.{}{}", path.stem().string(), number, path.extension().string());
        const fs::path name = number == 1 ? path : path.parent_path() / numbered;
        const int descriptor = open_for_writing(name, O_EXCL);
        if (descriptor >= 0) return {descriptor, name, number};
        if (errno != EEXIST) throw InputError(write_failure(name, "created", errno));
    }
}

void OutputFile::mark_in_use() const { ::flock(descriptor_, LOCK_SH); }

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
        if (written < 0 && errno != EINTR) throw std::runtime_error(write_failure(path_, "written", errno));
        if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
    }
}

void OutputFile::sync() {
    // EINVAL is a pipe or a device, which has nothing to wait for.
    if (::fsync(descriptor_) != 0 && errno != EINVAL) throw std::runtime_error(write_failure(path_, "written", errno));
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
        throw std::runtime_error(write_failure(destination_, "written", errno));
    }
    destination_.clear();
}

bool is_same_file(const fs::path& a, const fs::path& b) {
    std::error_code ignored;
    return !is_special(a) && (fs::equivalent(a, b, ignored) || resolved(a) == resolved(b));
}

}  // namespace crumple::server
