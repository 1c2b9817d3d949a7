#pragma once

#include <filesystem>
#include <vector>

#include "sim/math/units.h"

namespace crumple::server {

/// While it lives, a crash of this thread adds the tick to the file, so that the next start knows whom to blame.
/// Being killed adds nothing.
class CrashNote {
public:
    /// Sets the process's handlers for the signals of a crash. They pass each on to the handler that was there before.
    static void install();
    /// For a failure that was caught. It does nothing if the file cannot be written.
    static void add(const std::filesystem::path& file, sim::Tick tick);
    /// Oldest first.
    static std::vector<sim::Tick> read(const std::filesystem::path& file);

    /// The path must outlive it, and may be empty.
    CrashNote(const std::filesystem::path& file, sim::Tick tick);
    CrashNote(const CrashNote&) = delete;
    CrashNote& operator=(const CrashNote&) = delete;
    ~CrashNote();
};

}  // namespace crumple::server
