#pragma once

#include <memory>
#include <mutex>

#include "server/match/event_log.h"
#include "server/recovery/session_store.h"
#include "server/recovery/watchdog.h"
#include "server/replay/recorder.h"

namespace crumple::server {

/// The scene that a server was started with.
struct DefaultScene {
    content::LoadedScene loaded;
    /// See SessionRecord.
    std::string origin;
};

/// What a session keeps through its changes of scene and its failures, and what others can reach while it is busy.
class SessionContext {
public:
    /// The files are as in a SessionStore, and events are numbered from `first_event`.
    SessionContext(std::string session, Disk& disk, std::size_t memory_bytes, std::filesystem::path failure_file = {},
                   std::uint64_t first_event = 1)
        : name(std::move(session)),
          events(std::make_shared<EventLog>(first_event)),
          watchdog(std::move(failure_file), memory_bytes),
          disk_queue(disk.make_queue()) {}

    void set_recorder(const std::shared_ptr<Recorder>& recorder) {
        const std::lock_guard lock(mutex_);
        recorder_ = recorder;
    }

    /// For a session that is stuck: ends its log after the last whole tick, and waits for the disk. From any thread.
    std::optional<RecorderStatus> break_off_log() {
        std::unique_lock lock(mutex_);
        const std::shared_ptr<Recorder> recorder = recorder_.lock();
        lock.unlock();
        if (recorder) recorder->break_off();
        disk_queue->wait();
        return recorder ? std::optional(recorder->status()) : std::nullopt;
    }

    const std::string name;
    const std::shared_ptr<EventLog> events;
    Watchdog watchdog;
    /// All of its logs go through this, so a scene's is finished before the next one's is begun.
    const std::shared_ptr<DiskQueue> disk_queue;
    /// Null unless it is stored.
    std::shared_ptr<RecordKeeper> record;

    // For the thread that works for the session.
    /// To start afresh from, if what is stored is of another scene or cannot go on. It serves once.
    std::shared_ptr<const DefaultScene> default_scene;
    /// As in its SessionRecord.
    std::string origin;
    std::vector<content::SourceFile> sources;
    /// The ticks, which a disk that is failing may not have. Nothing until those of earlier servers have been read.
    std::optional<std::vector<sim::Tick>> failures;

private:
    std::mutex mutex_;
    std::weak_ptr<Recorder> recorder_;
};

}  // namespace crumple::server
