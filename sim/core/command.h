// A command is the only way to change a world. One that cannot be carried out answers with a RefusedEvent.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/core/animation_data.h"
#include "sim/core/body_changes.h"
#include "sim/core/entity_def.h"
#include "sim/core/game_data.h"

namespace crumple::sim {

struct Spawn {
    EntityDef entity;
    /// For whoever keeps the looks, since the world has none: the entity whose look it has, and an sRGB colour.
    EntityId like = EntityId::kNone;
    std::optional<std::array<std::uint8_t, 3>> colour;

    CRUMPLE_FIELDS(Spawn, entity, like, colour)
};

/// Removes an entity with all of its bodies.
struct Remove {
    EntityId target = EntityId::kNone;

    CRUMPLE_FIELDS(Remove, target)
};

/// Puts an entity's main body somewhere else at once. It keeps its velocity.
struct Teleport {
    EntityId target = EntityId::kNone;
    Pose pose;

    CRUMPLE_FIELDS(Teleport, target, pose)
};

/// For an entity's main body, if that is dynamic or kinematic.
struct SetVelocity {
    EntityId target = EntityId::kNone;
    Velocity velocity;
    AngularVelocity angular_velocity;

    CRUMPLE_FIELDS(SetVelocity, target, velocity, angular_velocity)
};

/// The damage of a hit at this speed, at the target's surface nearest the point. It pushes nothing.
struct Impact {
    /// It has a speed and no mass. Its impulse is this times the square of the speed, as a crash's energy would be:
    /// 110 N s at a walking pace, and 20,000 N s, as from a car, at 20 m/s.
    static constexpr auto kImpulsePerSpeedSquared = Wide<Dimension<1, -1, 1>>::of(50);

    EntityId target = EntityId::kNone;
    WorldPoint point;
    Direction direction = kAxisZ;
    Speed speed;
    /// Who caused it, for its events.
    EntityId by = EntityId::kNone;

    CRUMPLE_FIELDS(Impact, target, point, direction, speed, by)
};

/// Damages and pushes: in full within the inner radius, falling linearly to nothing at the outer one.
struct Explode {
    WorldPoint position;
    Length inner_radius;
    Length outer_radius;
    /// On each square metre that faces it.
    ImpulsePerArea impulse;
    /// Who caused it, for its events.
    EntityId by = EntityId::kNone;

    CRUMPLE_FIELDS(Explode, position, inner_radius, outer_radius, impulse, by)
};

struct Repair {
    EntityId target = EntityId::kNone;

    CRUMPLE_FIELDS(Repair, target)
};

/// The three queries answer with an event, which repeats their `id`. They meet bodies that have a layer in `mask`, but
/// never sensors or the main body of `ignore`.
struct Raycast {
    WorldPoint from;
    WorldPoint to;
    std::uint32_t mask = 0xffffffff;
    QueryId id = 0;
    EntityId ignore = EntityId::kNone;

    CRUMPLE_FIELDS(Raycast, from, to, mask, id, ignore)
};

struct Sweep {
    ConvexDef shape;
    Pose from;
    WorldPoint to;
    std::uint32_t mask = 0xffffffff;
    QueryId id = 0;
    EntityId ignore = EntityId::kNone;

    CRUMPLE_FIELDS(Sweep, shape, from, to, mask, id, ignore)
};

struct Overlap {
    ConvexDef shape;
    Pose pose;
    std::uint32_t mask = 0xffffffff;
    QueryId id = 0;
    EntityId ignore = EntityId::kNone;

    CRUMPLE_FIELDS(Overlap, shape, pose, mask, id, ignore)
};

/// Sets what a game must remember, such as a score or who holds a seat. An empty value removes the key.
struct SetData {
    static constexpr std::size_t kMaxValueBytes = 65'536;
    static constexpr std::size_t kMaxKeys = 65'536;
    std::string key;
    std::string value;

    CRUMPLE_FIELDS(SetData, key, value)
};

/// Pushes, breaks, dents or cracks the first body along a ray, and answers with a RaycastEvent and a ShotEvent.
struct Shot {
    WorldPoint from;
    WorldPoint to;
    Source source = Source::kWeapon;
    Impulse impulse;
    Tuning damage;
    /// Around the hit, over which both fall to nothing.
    Length radius;
    /// The shooter, whose main body the ray passes through.
    EntityId by = EntityId::kNone;
    QueryId id = 0;
    /// What it met in the shooter's view of an earlier tick, which then counts in place of the ray.
    std::optional<JudgedRay> judged;

    CRUMPLE_FIELDS(Shot, from, to, source, impulse, damage, radius, by, id, judged)
};

/// Pushes a dynamic body of any entity, and breaks nothing.
struct Shove {
    static constexpr std::size_t kMaxAtOnce = 4'096;

    EntityId target = EntityId::kNone;
    /// The body's part name. Empty for the main body.
    std::string part;
    Vec3<Impulse> impulse;
    /// It acts for `duration`, and for at least one tick.
    Vec3<Force> force;
    Duration duration;
    /// In the world as the shove begins; it then moves with the body. The centre of mass if it is absent.
    std::optional<WorldPoint> point;

    CRUMPLE_FIELDS(Shove, target, part, impulse, force, duration, point)
};

/// Says which entities players control. Detail, and what the pool keeps, follow the distance to them.
struct SetPlayers {
    static constexpr std::size_t kMaxPlayers = 1'024;
    std::vector<EntityId> entities;

    CRUMPLE_FIELDS(SetPlayers, entities)
};

/// It wakes every body.
struct SetGravity {
    Vec3<Acceleration> gravity;

    CRUMPLE_FIELDS(SetGravity, gravity)
};

/// Log format 1 stored three of the world's own commands among these, and they keep their places.
using BreakableCommand =
    std::variant<GroupOperation, Relocated<Shot>, Relocated<Shove>, SetBreakableFlags, TuneBreaking, TunePreset,
                 AddBreakableType, Relocated<SetPlayers>, CapBreaks, ResetPreset>;

struct CommandAction
    : std::variant<Spawn, Remove, Teleport, SetVelocity, Impact, Explode, Repair, Raycast, Sweep, Overlap, SetData,
                   VehicleCommand, BreakableCommand, JointCommand, GameInput, JudgedRay, CharacterCommand, Shot, Shove,
                   SetPlayers, ChangeBody, SetGravity, AnimationCommand> {
    CRUMPLE_DECLARE_VARIANT(CommandAction);
};

struct Command {
    CommandAction action;

    /// For a decoder: moves a Relocated command to where it now belongs.
    void migrate();

    CRUMPLE_FIELDS(Command, action)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::Command);
