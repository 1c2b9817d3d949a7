#include "server/platform/disk_reserve.h"

#include <algorithm>

namespace crumple::server {
namespace {

/// Several, for their inodes: a change of scene makes a log, a record and a clock before it removes anything.
constexpr int kReserveFiles = 4;
/// A quota does not show in the free space, so taking the files can fail however much there seems to be.
constexpr int kRefreshesBetweenTries = 30;

std::uint64_t reserve_of(const DiskSpace& space) { return std::min<std::uint64_t>(space.bytes / 32, 32 << 20); }

std::string size_text(std::uint64_t bytes) {
    if (bytes < 10'000) return std::to_string(bytes) + " bytes";
    return bytes < 10'000'000 ? std::to_string(bytes / 1000) + " kB" : std::to_string(bytes / 1'000'000) + " MB";
}

}  // namespace

std::string describe_shortage(const DiskSpace& space) {
    std::string text;
    if (space.free_bytes < std::min<std::uint64_t>(space.bytes / 8, 1 << 30)) text = size_text(space.free_bytes);
    if (space.free_inodes < std::min<std::uint64_t>(space.inodes / 8, 1024)) {
        text += (text.empty() ? "" : " and ") + std::to_string(space.free_inodes) +
                (space.free_inodes == 1 ? " inode" : " inodes");
    }
    return text;
}

DiskReserve::DiskReserve(Disk& disk, std::filesystem::path data_folder, bool holds_files)
    : disk_(disk), folder_(std::move(data_folder)), holds_files_(holds_files) {}

DiskStatus DiskReserve::refresh() {
    try_on_disk([&] {
        const DiskSpace space = disk_.space(folder_);
        const bool is_low = !describe_shortage(space).empty();
        {
            const std::lock_guard lock(status_mutex_);
            status_ = {space, is_low};
        }
        if (holds_files_ && !is_low) take(reserve_of(space));
    });
    return status();
}

DiskStatus DiskReserve::status() const {
    const std::lock_guard lock(status_mutex_);
    return status_;
}

bool DiskReserve::has_room_for_ticks(std::uint64_t snapshot_bytes) const {
    DiskSpace space;
    try_on_disk([&] { space = disk_.space(folder_); });
    return space.bytes == 0 || space.free_bytes > reserve_of(space) + 2 * snapshot_bytes;
}

void DiskReserve::release() {
    const std::lock_guard lock(files_mutex_);
    if (holds_files_) remove_files();
}

std::filesystem::path DiskReserve::file(int number) const { return folder_ / "reserve" / std::to_string(number); }

void DiskReserve::take(std::uint64_t bytes) {
    const std::lock_guard lock(files_mutex_);
    if (is_taken_ || refreshes_to_skip_-- > 0) return;
    is_taken_ = try_on_disk([&] {
        disk_.make_folder(file(0).parent_path());
        for (int number = 0; number < kReserveFiles; ++number) {
            disk_.open(file(number), Disk::Opening::kAppend)->allocate(bytes / kReserveFiles + 1);
        }
    });
    if (!is_taken_) remove_files();
}

void DiskReserve::remove_files() {
    is_taken_ = false;
    refreshes_to_skip_ = kRefreshesBetweenTries;
    for (int number = 0; number < kReserveFiles; ++number) try_on_disk([&] { disk_.remove(file(number)); });
}

}  // namespace crumple::server
