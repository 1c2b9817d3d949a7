#pragma once

#include <future>
#include <mutex>
#include <variant>

#include "protocol/log/log_writer.h"
#include "server/replay/recorder.h"

namespace crumple::server {

/// The recorder's half on the disk's queue: it turns captured ticks into chunks, and writes them.
class LogSpooler {
public:
    struct BeginFile {
        protocol::CapturedWorld world;
    };
    struct Steps {
        std::vector<protocol::CapturedStep> steps;
        protocol::IdleTicks idle;
    };
    /// The world has come this far through idle ticks, which a later job brings.
    struct Idle {
        sim::Tick tick = 0;
        std::uint64_t hash = 0;
    };
    struct Checkpoint {
        protocol::CapturedWorld world;
    };
    struct Shortcut {
        protocol::CapturedWorld world;
    };
    struct Sync {};
    struct EndFile {};
    /// A last snapshot and the end mark, in a file of their own if this one cannot take them.
    struct Close {
        protocol::CapturedWorld world;
        bool has_checkpoint = false;
    };
    struct Signal {
        std::promise<void> reached;
    };
    using Job = std::variant<BeginFile, Steps, Idle, Checkpoint, Shortcut, Sync, EndFile, Close, Signal>;

    /// Of the file that the latest BeginFile is for. One that is done is full or has gone, and the next need not wait.
    enum class FileState : std::uint8_t { kOpen, kDone, kFailed };

    /// Throws InputError if it cannot create a file that replaces one.
    explicit LogSpooler(RecorderOptions options);

    /// Before the job is queued. `bytes` is about how much memory it holds.
    void expect(const Job& job, std::size_t bytes);
    /// On the queue.
    void run(Job& job, std::size_t bytes);

    bool has_room() const;
    FileState file_state() const;
    void count_lost(std::size_t ticks, const std::string& cause);
    RecorderStatus status() const;

private:
    void perform(BeginFile& job);
    void perform(Steps& job);
    void perform(const Idle& job);
    void perform(Checkpoint& job);
    void perform(Shortcut& job);
    void perform(const Sync& job);
    void perform(const EndFile& job);
    void perform(Close& job);
    static void perform(Signal& job) { job.reached.set_value(); }

    /// Gives the file up if `work` throws.
    void guarded(const std::function<void()>& work);
    /// Tries once more if the disk is full and the reserve can make room.
    void with_reserve(const std::function<void()>& work) const;
    void begin_file(protocol::CapturedWorld world);
    void create_file(const protocol::Bytes& opening);
    /// Whether there is a file that can take more. One that has gone, or has no more room, is given up.
    bool can_write();
    bool has_room_for_ticks() const;
    void write(const protocol::Bytes& bytes);
    void give_up_file(const std::string& cause);

    const RecorderOptions options_;

    // Only the queue touches these.
    std::unique_ptr<DiskFile> file_;
    std::filesystem::path path_;
    int next_number_;
    protocol::LogWriter writer_;
    std::uint64_t file_bytes_ = 0;
    /// Of the header and first checkpoint.
    std::uint64_t opening_bytes_ = 0;
    bool is_synced_ = true;
    std::unique_ptr<DiskFile> clock_;
    /// The newest file, if it was given up before it had a tick. It is held open, so that it does not pass for closed.
    std::filesystem::path lone_snapshot_;
    std::unique_ptr<DiskFile> lone_snapshot_file_;
    sim::Tick opening_tick_ = 0;

    mutable std::mutex mutex_;
    std::size_t queued_bytes_ = 0;
    int files_queued_ = 0;
    FileState file_state_ = FileState::kOpen;
    RecorderStatus status_;
};

}  // namespace crumple::server
