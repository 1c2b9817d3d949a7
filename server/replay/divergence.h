#pragma once

#include <optional>
#include <string>

#include "sim/math/units.h"

namespace crumple::protocol {
class LogReader;
}

namespace crumple::sim {
class World;
struct Snapshot;
}  // namespace crumple::sim

namespace crumple::server {

/// A value that differs between two runs.
struct Mismatch {
    sim::Tick tick = 0;
    /// The name of an entity or one of its bodies. Empty if the value belongs to none.
    std::string entity;
    /// Such as "pose.position".
    std::string field;
    std::string first;
    std::string second;
    /// The values come from a state track.
    bool rounded = false;
};

struct Divergence {
    /// The first at which the runs differ.
    sim::Tick tick = 0;
    /// The first difference that the logs show. It can be at a later tick, since a state track is rounded.
    Mismatch mismatch;
};

/// One sentence. The names are of the two sides, such as "recorded" and "replayed".
std::string describe(const Divergence& divergence, std::string_view first_name, std::string_view second_name);

// Each of these compares two sides at one tick.

std::optional<Mismatch> compare_worlds(const sim::World& first, const sim::World& second);
std::optional<Mismatch> compare_snapshots(const sim::Snapshot& first, const sim::Snapshot& second);
std::optional<Mismatch> compare_tracks(const protocol::LogReader& first, const protocol::LogReader& second);
/// Between snapshots it looks only at the bodies that the world says have moved.
std::optional<Mismatch> compare_track(const protocol::LogReader& first, const sim::World& second);
/// Those of the steps that led to the readers' ticks, in order.
std::optional<Mismatch> compare_last_events(const protocol::LogReader& first, const protocol::LogReader& second);

}  // namespace crumple::server
