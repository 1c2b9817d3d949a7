// What a snapshot holds of breakables, beyond their bodies and records.
#pragma once

#include "sim/fragments/condition.h"
#include "sim/world/breakable_data.h"

namespace crumple::sim {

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
    AssetId asset{};

    CRUMPLE_FIELDS(NamedType, name, asset)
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

    CRUMPLE_FIELDS(BreakablesSetup, tuning, presets, types, players, flags)
};

struct BreakablesState {
    BreakablesSetup setup;
    std::vector<Wreck> wrecks;

    CRUMPLE_FIELDS(BreakablesState, setup, wrecks)
};

/// The force of a Shove that has ticks to go.
struct ActiveShove {
    BodyId body = BodyId::kNone;
    /// In each tick.
    Vec3<Impulse> impulse;
    /// In the body's frame.
    std::optional<Offset> point;
    std::uint32_t ticks = 0;

    CRUMPLE_FIELDS(ActiveShove, body, impulse, point, ticks)
};

}  // namespace crumple::sim
