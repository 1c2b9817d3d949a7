#pragma once

#include <atomic>
#include <stdexcept>

#include "server/recovery/crash_note.h"
#include "sim/dynamics/execution.h"

namespace crumple::server {

/// Ends the work of a session that nobody waits for any more.
class Cancelled : public std::runtime_error {
public:
    Cancelled() : std::runtime_error("it was stopped in the middle of a tick") {}
};

class OutOfMemory : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What a world has, of all that play can add to it without limit. Its scene's own bodies and assets are left out.
struct WorldGrowth {
    std::size_t contacts = 0;
    std::size_t bodies = 0;
    std::size_t data_bytes = 0;
    /// As they are stored.
    std::size_t asset_bytes = 0;
};

/// Keeps one session from taking the others down with it. It stops the session's world by throwing.
class Watchdog final : public sim::Supervisor {
public:
    /// See CrashNote for the file.
    Watchdog(std::filesystem::path failure_file, std::size_t memory_bytes)
        : crash_note_(std::move(failure_file)), memory_bytes_(memory_bytes) {}

    CrashNote& crash_note() { return crash_note_; }

    /// Any thread may call these two. The rest is for the one that works for the session.
    void cancel() { is_cancelled_ = true; }
    bool is_cancelled() const { return is_cancelled_; }
    void throw_if_cancelled() const;

    /// Forgets the last world. Returns how to make the next, so that it is watched.
    sim::Execution watch_new_world(sim::Execution execution);
    /// These two throw OutOfMemory.
    void allow_growth(const WorldGrowth& growth);
    void allow_pairs(std::size_t pairs) override;

    /// Threads are lent only while this is set: a light tick is over before one could wake.
    void set_heavy(bool is_heavy) { is_heavy_ = is_heavy; }
    bool lend_thread(const std::function<void()>& work) override;
    bool wants_threads_back() const override;

private:
    void check_memory() const;

    CrashNote crash_note_;
    std::size_t memory_bytes_;
    std::atomic<bool> is_cancelled_ = false;
    bool is_heavy_ = false;
    std::size_t pairs_ = 0;
    WorldGrowth growth_;
};

}  // namespace crumple::server
