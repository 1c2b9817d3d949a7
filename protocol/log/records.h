// What a log's chunks hold. Snapshots and commands are buffers within them, so that a reader that only follows the
// state track never has to understand either.
#pragma once

#include <cstdint>
#include <vector>

#include "protocol/assets/look_set.h"
#include "protocol/bytes.h"
#include "protocol/codec/type.h"
#include "protocol/log/game_record.h"
#include "sim/core/assets.h"
#include "sim/core/command.h"
#include "sim/core/event.h"
#include "sim/core/hash_parts.h"
#include "sim/core/settings.h"
#include "sim/core/structure.h"

namespace crumple::protocol {

inline constexpr std::uint32_t kLogFormat = 1;
inline constexpr std::uint32_t kTrackVersion = 1;
/// The most that a reader accepts in one chunk.
inline constexpr std::size_t kMaxTicksInChunk = 1024;
inline constexpr std::uint32_t kMaxIdleTicksInChunk = 32'768;

struct LogHeader {
    // The defaults are not the current numbers, because a default is never written and may never change.
    std::uint32_t format = 0;
    std::uint32_t revision = 0;
    std::uint32_t track_version = 0;
    sim::WorldSettings settings;

    CRUMPLE_FIELDS(LogHeader, format, revision, track_version, settings)
};

struct LogAssets {
    std::vector<sim::Asset> assets;
    LookSet looks;

    CRUMPLE_FIELDS(LogAssets, assets, looks)
};

/// A place from which to simulate or to play, with nothing from earlier ticks.
struct LogCheckpoint {
    sim::Tick tick = 0;
    std::uint64_t hash = 0;
    /// A sim::Snapshot, without its assets.
    Bytes snapshot;
    /// The state track starts afresh, with the whole structure and every body's motion.
    sim::StructureDelta structure;
    Bytes motion;
    /// All that the world has gained since LogAssets.
    std::vector<sim::Asset> added_assets;
    /// GameState::whole().
    GameRecord game;

    CRUMPLE_FIELDS(LogCheckpoint, tick, hash, snapshot, structure, motion, added_assets, game)
};

/// One step's part of the state track, apart from motion.
struct TrackStep {
    sim::StructureDelta changes;
    std::vector<sim::Event> events;
    std::vector<sim::Asset> added_assets;

    CRUMPLE_FIELDS(TrackStep, changes, events, added_assets)
};

struct TrackSteps {
    std::vector<TrackStep> steps;
    /// Of all the steps, range-coded.
    Bytes motion;

    CRUMPLE_FIELDS(TrackSteps, steps, motion)
};

struct CommandSteps {
    std::vector<std::vector<sim::Command>> steps;

    CRUMPLE_FIELDS(CommandSteps, steps)
};

/// Steps with no command, event, change, game record or moving body, which follow another such step.
struct IdleTicks {
    std::uint32_t count = 0;
    /// Of the world after each.
    sim::HashParts hash_parts;

    CRUMPLE_FIELDS(IdleTicks, count, hash_parts)
};

/// Consecutive steps.
struct LogTicks {
    /// The tick that the first of them led to.
    sim::Tick first_tick = 0;
    /// After each.
    std::vector<std::uint64_t> hashes;
    /// A CommandSteps.
    Bytes commands;
    /// A TrackSteps.
    Bytes track;
    /// Those of the types that these steps add.
    LookSet added_looks;
    /// They come first, and `first_tick` counts them. The other fields are of the steps that follow them.
    IdleTicks idle;
    GameSteps game;

    CRUMPLE_FIELDS(LogTicks, first_tick, hashes, commands, track, added_looks, idle, game)
};

}  // namespace crumple::protocol

CRUMPLE_DECLARE_TYPE(crumple::protocol::LogHeader);
CRUMPLE_DECLARE_TYPE(crumple::protocol::LogAssets);
CRUMPLE_DECLARE_TYPE(crumple::protocol::LogCheckpoint);
CRUMPLE_DECLARE_TYPE(crumple::protocol::LogTicks);
CRUMPLE_DECLARE_TYPE(crumple::protocol::CommandSteps);
CRUMPLE_DECLARE_TYPE(crumple::protocol::TrackSteps);
