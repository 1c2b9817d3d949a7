// What a snapshot holds of breakables, beyond their bodies and records.
#pragma once

#include "sim/core/command.h"

namespace crumple::sim {

/// How much of an edge's strength is gone.
using Wear = std::uint16_t;
inline constexpr Wear kBroken = 0xffff;

/// The heavy state of an instance that has been disturbed.
struct Wreck {
    EntityId entity = EntityId::kNone;
    /// For each edge of its blueprint.
    std::vector<Wear> wear;
    /// For each group, the health that it has lost.
    std::vector<Tuning> damage;
    /// When it last changed.
    Tick disturbed = 0;
    /// When its load is to be checked, or 0.
    Tick load_due = 0;
    Detail detail = Detail::kHigh;

    CRUMPLE_FIELDS(Wreck, entity, wear, damage, disturbed, load_due, detail)
};

struct NamedType {
    std::string name;
    /// It follows from the order of the names, and counts assets that are only drawn.
    AssetId asset{};

    CRUMPLE_FIELDS(NamedType, name, asset)
    CRUMPLE_UNHASHED(asset)
};

/// How far an animation that has been stopped is behind the world. One that never was has no clock.
struct AnimationClock {
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;
    /// The ticks that it had missed when it was last started.
    Tick missed = 0;
    /// The last tick in which it moved, if it is stopped.
    std::optional<Tick> stopped;

    CRUMPLE_FIELDS(AnimationClock, entity, group, missed, stopped)
};

/// What commands have set.
struct BreakablesSetup {
    static constexpr std::size_t kMaxNames = 4'096;

    BreakTuning tuning;
    /// One for each name.
    std::vector<TunePreset> presets;
    std::vector<NamedType> types;
    std::vector<EntityId> players;
    /// In order of target.
    std::vector<SetBreakableFlags> flags;
    /// That of the last CapBreaks.
    std::uint32_t cap = 0;
    /// In order of entity and group.
    std::vector<AnimationClock> clocks;

    CRUMPLE_FIELDS(BreakablesSetup, tuning, presets, types, players, flags, cap, clocks)
};

/// A part that has broken off, and that the cap has kept from becoming a body.
struct WaitingBreak {
    EntityId entity = EntityId::kNone;
    /// Its first.
    GroupIndex group = 0;
    Cause cause;
    /// The blast that broke it, which has yet to push it.
    std::optional<Explode> blast;

    CRUMPLE_FIELDS(WaitingBreak, entity, group, cause, blast)
};

struct BreakablesState {
    BreakablesSetup setup;
    std::vector<Wreck> wrecks;
    /// The oldest first.
    std::vector<WaitingBreak> waiting;

    CRUMPLE_FIELDS(BreakablesState, setup, wrecks, waiting)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::BreakablesState);
