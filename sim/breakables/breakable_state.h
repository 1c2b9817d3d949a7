// What a snapshot holds of breakables, beyond their bodies and records.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/command.h"

namespace crumple::sim {

/// How much of an edge's strength is gone.
using Wear = std::uint16_t;
inline constexpr Wear kBroken = 0xffff;

/// A factor, over 1, on one edge of a blueprint. Lists of these are in order of edge, and leave out those at 1.
struct EdgeFactor {
    std::uint32_t edge = 0;
    Tuning factor = Tuning::one();

    CRUMPLE_FIELDS(EdgeFactor, edge, factor)
};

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
    /// How far bonds have yielded: each is that many times as soft as it was.
    std::vector<EdgeFactor> stretches;
    /// Who last damaged it, and is blamed for what then gives way. Only events show it.
    EntityId culprit = EntityId::kNone;

    CRUMPLE_FIELDS(Wreck, entity, wear, damage, disturbed, load_due, detail, stretches, culprit)
    CRUMPLE_UNHASHED(culprit)
};

/// A flat section, as far as beam theory needs to know it.
struct Section {
    Area area;
    Offset centre;
    /// Out of the first solid.
    Direction normal;
    /// The principal axis along which it is widest.
    Direction major_axis;
    /// The mean square distance from the centre along that axis, and across it: a second moment over the area.
    Area major_spread;
    Area minor_spread;

    Direction minor_axis() const { return cross(normal, major_axis); }

    CRUMPLE_FIELDS(Section, area, centre, normal, major_axis, major_spread, minor_spread)
};

/// An edge that would fix an instance to the world, and that is not wholly on the ground.
struct PartialFooting {
    std::uint32_t edge = 0;
    /// The part that is. Without one the edge is bare, and holds nothing up.
    std::optional<Section> section;

    CRUMPLE_FIELDS(PartialFooting, edge, section)
};

/// How an anchored instance stands among its neighbours. Most that stand alone on level ground need none.
struct AnchorageState {
    EntityId entity = EntityId::kNone;
    /// In order of edge.
    std::vector<PartialFooting> footings;
    /// For each group, what strengthens the bonds that were built too weak for their own weight. Empty if none was.
    std::vector<Tuning> reserves;
    /// The entity that names all those that it was built with, and their mass. None for one that stood alone.
    EntityId structure = EntityId::kNone;
    Mass structure_mass;

    CRUMPLE_FIELDS(AnchorageState, entity, footings, reserves, structure, structure_mass)
};

struct JunctionEnd {
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;
    /// In the frame of its type, with the normal out of the group.
    Section section;

    CRUMPLE_FIELDS(JunctionEnd, entity, group, section)
};

/// A bond between groups of two instances.
struct Junction {
    /// The first is of the weaker substance.
    std::array<JunctionEnd, 2> ends;
    Wear wear = 0;
    /// As in a Wreck.
    Tuning stretch = Tuning::one();

    CRUMPLE_FIELDS(Junction, ends, wear, stretch)
};

/// What another body puts on one group, averaged over the last ticks. It is in the type's frame.
struct Bearing {
    BodyId source = BodyId::kNone;
    GroupIndex group = 0;
    Vec3<Force> force;
    /// About the group's centre of mass.
    Vec3<Torque> moment;
    /// The force when the body's last check began.
    Vec3<Force> checked;
    /// It has been added to since it last faded.
    bool is_fed = false;

    CRUMPLE_FIELDS(Bearing, source, group, force, moment, checked, is_fed)
};

/// A body as it was when a check of its stress began.
struct CheckedBody {
    BodyId body = BodyId::kNone;
    std::vector<GroupIndex> groups;
    /// Those that held. A junction between two bodies of the check is listed by its first end alone.
    std::vector<std::uint32_t> edges;
    std::vector<EdgeFactor> stretches;
    std::vector<Bearing> bearings;

    CRUMPLE_FIELDS(CheckedBody, body, groups, edges, stretches, bearings)
};

/// A check of a structure, or of one loose body. The solve is a pure function of this and of the bodies' anchorages, so
/// a snapshot holds none of its working: a restored world takes the same steps again.
struct StressCheck {
    std::vector<CheckedBody> bodies;
    /// In the first body's frame. Absent for a loose body, which falls with all its parts and so feels only its
    /// bearings.
    std::optional<Vec3<Acceleration>> gravity;
    std::uint32_t steps = 0;

    CRUMPLE_FIELDS(StressCheck, bodies, gravity, steps)
};

/// A body of a breakable that has been loaded or changed.
struct LoadedBody {
    BodyId body = BodyId::kNone;
    /// In order of source, then of group.
    std::vector<Bearing> bearings;
    /// When its next check may begin, or 0.
    Tick due = 0;
    /// One whose first body it is.
    std::optional<StressCheck> check;
    /// Its bearings are changing, or it awaits a verdict. No other costs anything.
    bool is_active = false;
    /// What its last check left to spare, as a share of the stress that it found. Until the tick, a change that is
    /// small beside this waits.
    Tuning margin;
    Tick rests_until = 0;
    /// The greatest sum of bearings that recent checks have found it calm under.
    Force proven;

    CRUMPLE_FIELDS(LoadedBody, body, bearings, due, check, is_active, margin, rests_until, proven)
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
    /// In order of body.
    std::vector<LoadedBody> loaded;
    /// The oldest first.
    std::vector<WaitingBreak> waiting;
    /// In order of entity.
    std::vector<AnchorageState> anchorages;
    std::vector<Junction> junctions;
    /// False in what was stored before instances had anchorages. They are then anchored as they stand.
    bool has_anchorages = false;

    CRUMPLE_FIELDS(BreakablesState, setup, wrecks, loaded, waiting, anchorages, junctions, has_anchorages)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::BreakablesState);
