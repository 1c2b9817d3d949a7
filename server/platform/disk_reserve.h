#pragma once

#include <mutex>

#include "server/platform/disk.h"

namespace crumple::server {

struct DiskStatus {
    DiskSpace space;
    /// There is too little room for another session.
    bool is_low = false;
};

/// What is left of whichever has run short, such as "340 kB" or "44 inodes". Empty if neither has.
std::string describe_shortage(const DiskSpace& space);

/// Shares out the last of a data folder's disk. New sessions are refused first, and then logs stop taking ticks, which
/// leaves room for the snapshots that sessions resume from. Against others who fill the disk, as much again is held in
/// files. Any thread may use it.
class DiskReserve {
public:
    DiskReserve(Disk& disk, std::filesystem::path data_folder, bool holds_files);

    /// Measures the disk, and takes the files if there is room. It may wait for the disk, and does not throw.
    DiskStatus refresh();
    /// As of the last refresh().
    DiskStatus status() const;
    /// For a log whose snapshots are of about this size. It measures the disk.
    bool has_room_for_ticks(std::uint64_t snapshot_bytes) const;
    /// For a disk that is full. It gives up the files.
    void release();

private:
    std::filesystem::path file(int number) const;
    void take(std::uint64_t bytes);
    void remove_files();

    Disk& disk_;
    std::filesystem::path folder_;
    bool holds_files_;
    /// Held while the disk is waited for, unlike the other.
    std::mutex files_mutex_;
    bool is_taken_ = false;
    int refreshes_to_skip_ = 0;
    mutable std::mutex status_mutex_;
    DiskStatus status_;
};

}  // namespace crumple::server
