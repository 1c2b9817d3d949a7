#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "server/replay/recorder.h"
#include "server/replay/stage_timer.h"

namespace crumple::server {

/// How long ticks took, in seconds.
struct TickTimes {
    static constexpr std::array kBounds = {0.00025, 0.0005, 0.001, 0.002, 0.004, 0.006, 0.008,
                                           0.012,   0.0167, 0.025, 0.05,  0.1,   0.25};

    void add(double seconds) {
        ++counts[std::ranges::lower_bound(kBounds, seconds) - kBounds.begin()];
        ++count;
        sum += seconds;
        longest = std::max(longest, seconds);
    }

    /// Up to each bound from the one before, then over the last.
    std::array<std::uint64_t, kBounds.size() + 1> counts{};
    std::uint64_t count = 0;
    double sum = 0;
    double longest = 0;
};

/// Counts that only rise.
struct SessionTotals {
    TickTimes tick_times;
    StageSeconds stage_seconds{};
    /// Ticks that took longer than a tick lasts.
    std::uint64_t overruns = 0;
    std::uint64_t breaks = 0;
    std::uint64_t dents = 0;
    std::uint64_t breakables_retired = 0;
    std::uint64_t structure_mismatches = 0;
    std::uint64_t resumes = 0;
    std::uint64_t script_errors = 0;

    double replication_seconds() const { return stage_seconds[static_cast<std::size_t>(sim::TickStage::kStreams)]; }
};

/// How a session appears in the lobby.
struct Listing {
    /// The name of the scene that it is playing, which is never a path.
    std::string scene;
    bool is_listed = false;
};

struct SessionStatus {
    std::string name;
    sim::Tick tick = 0;
    int tick_rate = 0;
    std::size_t seats = 0;
    /// Those that nobody has, and that are held for nobody.
    std::size_t free_seats = 0;
    std::size_t players = 0;
    std::size_t spectators = 0;
    sim::WorldStatistics world;
    SessionTotals totals;
    /// How far the session's clock has fallen behind the real one.
    double seconds_lost = 0;
    /// Of the worst client.
    double round_trip_seconds = 0;
    double loss = 0;
    RecorderStatus log;
    std::string rules;
    std::size_t pool_size = 0;
    /// Of ticks in a row without a client.
    double seconds_empty = 0;
    /// The processor time that its ticks need to keep up, in cores.
    double load = 0;
    /// What it would need with every seat taken.
    double expected_load = 0;
    /// Against real time, over the last second.
    double speed = 1;
    /// For how long the present tick, or the change to another world, has been running.
    double seconds_busy = 0;
    /// It is being read from its log. Nothing else is known of it, or the rest is from before it failed.
    bool is_resuming = false;
    /// Times that it has failed in this process.
    std::uint64_t failures = 0;
    /// Filled in by the SessionManager.
    Listing listing;

    /// In cores. An empty session keeps room for its players.
    double reserved_load() const { return std::max(load, expected_load); }
};

}  // namespace crumple::server
