#pragma once

#include <cstdint>
#include <filesystem>
#include <future>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "protocol/assets/look_set.h"
#include "sim/world/world.h"

namespace crumple::server {

struct RecorderOptions {
    /// Its folder must exist. Further files take the next free number: "a.crlog", "a.2.crlog", "a.3.crlog".
    std::filesystem::path file;
    /// Whether the first file replaces one of that name, instead of taking a number.
    bool replace = false;
    /// What record() does when the disk has fallen behind by `queue_bytes`: wait, or leave a gap and start a new file.
    bool wait_for_disk = false;
    std::size_t queue_bytes = std::size_t{32} << 20;
    /// A file that has passed this size is ended, and another begun.
    std::uint64_t roll_bytes = std::uint64_t{256} << 20;
    /// Of simulated time.
    int snapshot_seconds = 30;
    /// For a session that has had files before. No number is used twice, even when old files have been removed.
    int first_number = 1;

    /// For work that nobody is playing: exactly this one file, with no gap.
    static RecorderOptions offline(const std::filesystem::path& file);
};

struct RecorderStatus {
    /// Oldest first. Each verifies alone.
    std::vector<std::filesystem::path> files;
    std::uint64_t bytes_written = 0;
    /// Recorded, and not yet written.
    std::uint64_t queued_ticks = 0;
    /// Left out because the disk was failing or too slow.
    std::uint64_t lost_ticks = 0;
    /// Why the log is not being written. It is empty again once a new file has been begun.
    std::string error;
    /// Disturbed breakables in the latest snapshot.
    std::size_t pool_used = 0;

    /// For work that should stop when its log does. Throws std::runtime_error.
    void throw_if_failed() const;
};

/// Writes a world's session log. Coding, compression and the disk are on a thread of its own. A disk that fails shows
/// in status(), and is tried again with a new file every few seconds.
///
/// Any thread may call status(); the rest is for the thread that steps the world.
class Recorder {
public:
    /// The log starts at the world's present tick. Throws InputError if the file cannot be created.
    Recorder(const sim::World& world, const RecorderOptions& options, const protocol::LookSet& looks = {});
    /// Without close(), all that was recorded is written, but the log reads as cut off.
    ~Recorder();

    /// After each step, with the commands that the step was given.
    void record(const sim::World& world, std::span<const sim::Command> commands);

    /// They go in with the next step, and at the start of each later file.
    void add_looks(const protocol::LookSet& looks);

    /// Does not block. The future is ready when all that was recorded is in the file, or lost.
    std::future<void> flush();

    /// Writes a last snapshot and the end mark, and waits for the disk. Nothing is recorded afterwards.
    void close(const sim::World& world);

    RecorderStatus status() const;

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple::server
