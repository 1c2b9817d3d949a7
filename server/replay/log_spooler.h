#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <variant>

#include "protocol/log/log_writer.h"
#include "server/platform/output_file.h"
#include "server/replay/recorder.h"

namespace crumple::server {

/// The recorder's thread: it turns captured ticks into chunks, and writes them.
class LogSpooler {
public:
    struct BeginFile {
        protocol::CapturedWorld world;
    };
    struct Steps {
        std::vector<protocol::CapturedStep> steps;
    };
    struct Checkpoint {
        protocol::CapturedWorld world;
    };
    struct EndFile {};
    struct Signal {
        std::promise<void> reached;
    };
    using Job = std::variant<BeginFile, Steps, Checkpoint, EndFile, Signal>;

    /// Of the file that the latest BeginFile is for.
    enum class FileState : std::uint8_t { kOpen, kFull, kFailed };

    /// Creates the first file, or throws InputError.
    explicit LogSpooler(const RecorderOptions& options);
    /// Finishes every job.
    ~LogSpooler();

    /// `bytes` is about how much memory the job holds. It never blocks: the caller keeps to the queue's limit.
    void push(Job job, std::size_t bytes = 0);
    bool has_room() const;
    void wait_for_room();
    FileState file_state() const;

    void count_lost(std::size_t ticks, const std::string& cause);
    RecorderStatus status() const;

private:
    struct Queued {
        Job job;
        std::size_t bytes = 0;
    };

    void work();
    void perform(Job& job);
    void begin_file(protocol::CapturedWorld world);
    void write(const protocol::Bytes& bytes);
    void abandon_file(const std::string& cause);

    const RecorderOptions options_;

    // Only the thread touches these once it has started.
    std::optional<OutputFile> file_;
    int next_number_;
    protocol::LogWriter writer_;
    std::uint64_t file_bytes_ = 0;
    /// Of the header and first checkpoint, or 0 until they are written.
    std::uint64_t opening_bytes_ = 0;

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Queued> queue_;
    std::size_t queued_bytes_ = 0;
    int files_queued_ = 0;
    FileState file_state_ = FileState::kOpen;
    RecorderStatus status_;
    bool stopping_ = false;

    std::thread thread_;
};

}  // namespace crumple::server
