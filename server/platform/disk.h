#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/bytes.h"

namespace crumple::server {

/// A fault of the disk, which may pass, as opposed to one in what a file holds.
class DiskError : public std::runtime_error {
public:
    /// "PATH: cannot be ACTION: CAUSE". The code is an errno.
    DiskError(const std::filesystem::path& path, std::string_view action, int code);

    /// There is no room, or no inode.
    bool is_full() const;

private:
    int code_;
};

/// An unbuffered file that is open for writing. Its members throw DiskError.
class DiskFile {
public:
    virtual ~DiskFile() = default;

    virtual void write(std::string_view text) = 0;
    void write(protocol::ByteView bytes) { write({reinterpret_cast<const char*>(bytes.data()), bytes.size()}); }
    /// The next write goes over the start of the file.
    virtual void rewind() = 0;
    /// Takes this much of the disk, without writing it.
    virtual void allocate(std::uint64_t bytes) = 0;
    /// Waits until all that was written is on the disk. Its name is not, until its folder is synced.
    virtual void sync() = 0;
    /// False once it has been deleted or moved away.
    virtual bool is_at(const std::filesystem::path& path) const = 0;
};

/// Runs jobs that wait for the disk, one at a time and in order, so that their caller need not wait.
class DiskQueue {
public:
    /// Finishes every job.
    virtual ~DiskQueue() = default;

    /// The job must not throw.
    virtual void post(std::function<void()> job) = 0;
    /// Until every job so far is done.
    virtual void wait() = 0;
};

/// A total of 0 means that the file system has no such limit.
struct DiskSpace {
    std::uint64_t bytes = 0;
    std::uint64_t free_bytes = 0;
    std::uint64_t inodes = 0;
    std::uint64_t free_inodes = 0;
};

/// All that sessions need of a file system to outlive their server, so that tests can put one that fails in its place.
/// Any thread may use it, and its members throw DiskError.
class Disk {
public:
    /// Each makes the file if need be. A secret is replaced too, and is for its owner only.
    enum class Opening : std::uint8_t { kReplace, kSecret, kAppend };

    virtual ~Disk() = default;

    virtual std::unique_ptr<DiskFile> open(const std::filesystem::path& file, Opening opening) = 0;
    /// Null if there is no such file. A fault while it is read makes it bad().
    virtual std::unique_ptr<std::istream> read(const std::filesystem::path& file) = 0;
    virtual bool exists(const std::filesystem::path& path) = 0;
    /// In order of name. Nothing, if there is no such folder.
    virtual std::vector<std::filesystem::path> list(const std::filesystem::path& folder) = 0;
    /// Unless it is there. Its parent must be.
    virtual void make_folder(const std::filesystem::path& folder) = 0;
    virtual void rename(const std::filesystem::path& from, const std::filesystem::path& to) = 0;
    /// If it is there.
    virtual void remove(const std::filesystem::path& file) = 0;
    /// Waits until the names in it are on the disk.
    virtual void sync_folder(const std::filesystem::path& folder) = 0;
    virtual DiskSpace space(const std::filesystem::path& folder) = 0;
    virtual std::shared_ptr<DiskQueue> make_queue() = 0;

    /// Nothing if there is no such file. Past `most` bytes, the rest is left out.
    std::optional<std::string> read_whole(const std::filesystem::path& file, std::size_t most);
    /// Whole or not at all, also through a power cut. The file is left open.
    std::unique_ptr<DiskFile> write_whole(const std::filesystem::path& file, protocol::ByteView bytes,
                                          Opening opening = Opening::kReplace);
};

/// What write_whole() adds to a name until the file is whole.
inline constexpr const char* kDraftExtension = ".part";

Disk& system_disk();

/// For work that is worth a try, and whose failure changes nothing. Returns whether it succeeded.
bool try_on_disk(const std::function<void()>& work);

}  // namespace crumple::server
