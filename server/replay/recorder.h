#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "protocol/assets/look_set.h"
#include "protocol/log/game_record.h"
#include "server/platform/disk_reserve.h"
#include "sim/world/world.h"

namespace crumple::server {

/// As a log, it records nothing.
inline constexpr const char* kNoLog = "/dev/null";

struct RecorderOptions {
    /// Its folder must exist. Further files take the next free number: "a.crlog", "a.2.crlog", "a.3.crlog".
    std::filesystem::path file;
    /// Whether the first file replaces one of that name, instead of taking a number.
    bool replace = false;
    /// What record() does when the disk has fallen behind by `queue_bytes`: wait, or leave a gap and start a new file.
    /// One that waits also writes idle ticks as it does any other.
    bool wait_for_disk = false;
    std::size_t queue_bytes = std::size_t{32} << 20;
    /// A file that has passed this size is ended, and another begun.
    std::uint64_t roll_bytes = std::uint64_t{256} << 20;
    /// Of simulated time, but for idle ticks. The file is synced as often, whether it is idle or not.
    int snapshot_seconds = 30;
    /// Whenever the steps since the last snapshot have taken this much processor time, as they would to resume, one is
    /// put in `shortcut_file`.
    double replay_seconds = 2;
    /// For a session that has had files before. No number is used twice, even when old files have been removed.
    int first_number = 1;

    Disk* disk = &system_disk();
    /// Null for one of its own. Recorders that share one follow each other without waiting.
    std::shared_ptr<DiskQueue> queue;
    /// With one, a disk that is nearly full is given only snapshots, each in place of the last.
    std::shared_ptr<DiskReserve> reserve;
    /// An earlier file that has no ticks, which the first such snapshot replaces.
    std::filesystem::path lone_snapshot;
    /// For an IdleClock. Empty for none.
    std::filesystem::path clock_file;
    /// A log of one snapshot, which each next one replaces. Only resuming needs so many, and in the log they would take
    /// several times the room of its ticks. Empty for none.
    std::filesystem::path shortcut_file;
    /// On the disk's queue, each time that the log is known to be on the disk. If it throws, the file has failed.
    std::function<void(const std::filesystem::path& file)> on_sync;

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
    /// Files that were deleted or moved away while they were being written.
    std::uint64_t lost_files = 0;
    /// Disturbed breakables in the latest snapshot.
    std::size_t pool_used = 0;

    /// For work that should stop when its log does. Throws std::runtime_error.
    void throw_if_failed() const;
};

/// Writes a world's session log. Coding, compression and the disk are on the disk's queue. A disk that fails shows
/// in status(), and is tried again with a new file every few seconds. A file that does not replace one takes its name
/// only once its first snapshot is on the disk.
///
/// Any thread may call status(), wait() and break_off(); the rest is for the thread that steps the world.
class Recorder {
public:
    /// The log starts at the world's present tick, and with that game, which may be given as just its private data.
    /// Throws InputError if it cannot create a file that replaces one.
    Recorder(const sim::World& world, const RecorderOptions& options, const protocol::LookSet& looks = {},
             protocol::GameState game = {});
    /// Without close(), all that was recorded is written, but the log reads as cut off.
    ~Recorder();

    /// After each step, with the commands that the step was given, the processor time that it took, and what
    /// the game did before it.
    void record(const sim::World& world, std::span<const sim::Command> commands, double step_seconds = 0,
                const protocol::GameRecord& game = {});

    /// They go in with the next step, and at the start of each later file.
    void add_looks(const protocol::LookSet& looks);
    /// Later files go without those of these entities, which are in order.
    void forget_looks(std::span<const sim::EntityId> entities);

    /// Does not block. The future is ready when all that was recorded is in the file, or lost.
    std::future<void> flush();

    /// Does not block. All that was recorded is then made safe from a power cut.
    void sync();

    /// Writes a last snapshot and the end mark, without waiting. Nothing is recorded afterwards.
    void end(const sim::World& world);
    /// The same without the snapshot, for a world that is in the middle of a step.
    void break_off();
    /// Until the disk has done all that it has been given.
    void wait() const;
    void close(const sim::World& world) {
        end(world);
        wait();
    }

    RecorderStatus status() const;

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple::server
