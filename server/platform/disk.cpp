#include "server/platform/disk.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <future>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "content/text/text.h"
#include "server/platform/output_file.h"
#include "server/platform/worker_pool.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;

void require_done(const std::error_code& error, const fs::path& path, std::string_view action) {
    if (error) throw DiskError(path, action, error.value());
}

/// A bare file name has an empty parent.
fs::path or_here(const fs::path& folder) { return folder.empty() ? "." : folder; }

class ThreadQueue final : public DiskQueue {
public:
    void post(std::function<void()> job) override { thread_.run(std::move(job)); }

    void wait() override {
        const auto reached = std::make_shared<std::promise<void>>();
        const std::future<void> done = reached->get_future();
        post([reached] { reached->set_value(); });
        done.wait();
    }

private:
    WorkerPool thread_{1};
};

class SystemDisk final : public Disk {
public:
    std::unique_ptr<DiskFile> open(const fs::path& file, Opening opening) override {
        return std::make_unique<OutputFile>(OutputFile::open(file, opening));
    }

    std::unique_ptr<std::istream> read(const fs::path& file) override {
        auto stream = std::make_unique<std::ifstream>(file, std::ios::binary);
        if (*stream) return stream;
        if (errno != ENOENT) throw DiskError(file, "read", errno);
        return nullptr;
    }

    bool exists(const fs::path& path) override {
        std::error_code error;
        const bool is_there = fs::exists(path, error);
        require_done(error, path, "read");
        return is_there;
    }

    std::vector<fs::path> list(const fs::path& folder) override {
        std::vector<fs::path> files;
        std::error_code error;
        for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
             entry.increment(error)) {
            files.push_back(entry->path());
        }
        if (error != std::errc::no_such_file_or_directory) require_done(error, folder, "listed");
        std::ranges::sort(files);
        return files;
    }

    void make_folder(const fs::path& folder) override {
        std::error_code error;
        fs::create_directory(folder, error);
        require_done(error, folder, "created");
    }

    void rename(const fs::path& from, const fs::path& to) override {
        if (::rename(from.c_str(), to.c_str()) != 0) throw DiskError(to, "written", errno);
    }

    void remove(const fs::path& file) override {
        std::error_code error;
        fs::remove(file, error);
        require_done(error, file, "removed");
    }

    void sync_folder(const fs::path& folder) override {
        const int descriptor = ::open(or_here(folder).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        const int code = descriptor >= 0 && ::fsync(descriptor) == 0 ? 0 : errno;
        if (descriptor >= 0) ::close(descriptor);
        // Some file systems sync no folder, and one that may be written but not read cannot be opened.
        if (code != 0 && code != EINVAL && code != EACCES) throw DiskError(folder, "written", code);
    }

    DiskSpace space(const fs::path& folder) override {
        struct statvfs facts{};
        if (::statvfs(or_here(folder).c_str(), &facts) != 0) throw DiskError(folder, "measured", errno);
        const std::uint64_t block = facts.f_frsize;
        return {facts.f_blocks * block, facts.f_bavail * block, facts.f_files, facts.f_favail};
    }

    std::shared_ptr<DiskQueue> make_queue() override { return std::make_shared<ThreadQueue>(); }
};

}  // namespace

DiskError::DiskError(const fs::path& path, std::string_view action, int code)
    : std::runtime_error(fmt::format("{}: cannot be {}: {}", content::printable(path.string()), action,
                                     std::generic_category().message(code))),
      code_(code) {}

bool DiskError::is_full() const { return code_ == ENOSPC || code_ == EDQUOT; }

std::optional<std::string> Disk::read_whole(const fs::path& file, std::size_t most) {
    const std::unique_ptr<std::istream> stream = read(file);
    if (!stream) return std::nullopt;
    std::string bytes;
    for (std::array<char, 4096> piece{}; stream->good() && bytes.size() < most;) {
        stream->read(piece.data(), static_cast<std::streamsize>(std::min(piece.size(), most - bytes.size())));
        bytes.append(piece.data(), static_cast<std::size_t>(stream->gcount()));
    }
    if (stream->bad()) throw DiskError(file, "read", EIO);
    return bytes;
}

std::unique_ptr<DiskFile> Disk::write_whole(const fs::path& file, protocol::ByteView bytes, Opening opening) {
    const fs::path draft = file.string() + kDraftExtension;
    std::unique_ptr<DiskFile> written = open(draft, opening);
    try {
        written->write(bytes);
        written->sync();
        rename(draft, file);
    } catch (const DiskError&) {
        try_on_disk([&] { remove(draft); });
        throw;
    }
    sync_folder(file.parent_path());
    return written;
}

Disk& system_disk() {
    static SystemDisk disk;
    return disk;
}

bool try_on_disk(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const DiskError&) {
        return false;
    }
}

}  // namespace crumple::server
