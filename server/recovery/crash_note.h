#pragma once

#include <atomic>
#include <filesystem>

#include "sim/math/units.h"

namespace crumple::server {

/// When a thread that works for a session crashes, this adds a line with the tick to a file, so that the next start
/// knows whom to blame. Being killed adds nothing.
class CrashNote {
public:
    /// This thread works for the note's session while it lives.
    class Scope {
    public:
        Scope(CrashNote& note, sim::Tick tick);
        /// For a thread that helps with the present tick.
        explicit Scope(const CrashNote& note);
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope();

    private:
        const CrashNote* outer_;
    };

    /// Sets the process's handlers for the signals of a crash. They pass each on to the handler that was there before.
    static void install();

    /// The path may be empty.
    explicit CrashNote(std::filesystem::path file) : file_(std::move(file)) {}

private:
    static void on_crash(int number);

    const std::filesystem::path file_;
    std::atomic<sim::Tick> tick_ = 0;
    /// Several threads may crash together, and that is one failure.
    mutable std::atomic<bool> is_noted_ = false;
};

}  // namespace crumple::server
