#include "server/platform/folder_lock.h"

#include <chrono>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "content/text/files.h"
#include "server/platform/disk.h"

namespace crumple::server {

FolderLock::FolderLock(const std::filesystem::path& folder) {
    std::error_code error;
    std::vector<std::filesystem::path> parents_of_new;
    for (auto path = absolute(folder, error); !error && !exists(path, error); path = path.parent_path()) {
        parents_of_new.push_back(path.parent_path());
    }
    if (std::filesystem::create_directories(folder, error); error) {
        throw content::file_error(folder, "the data folder cannot be made: " + error.message());
    }
    for (const std::filesystem::path& parent : parents_of_new) system_disk().sync_folder(parent);
    descriptor_ = ::open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0)
        throw content::file_error(folder, "cannot be written: " + std::generic_category().message(errno));
    // A server that has just been killed takes a moment to let go.
    for (int tries = 50; ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0; --tries) {
        const int cause = errno;
        if (tries == 0) {
            ::close(descriptor_);
            throw content::file_error(folder, cause == EWOULDBLOCK
                                                  ? "another server is using this data folder"
                                                  : "cannot be locked: " + std::generic_category().message(cause));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

FolderLock::~FolderLock() { ::close(descriptor_); }

}  // namespace crumple::server
