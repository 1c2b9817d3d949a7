// A command is the only way to change a world. One that cannot be carried out answers with a RefusedEvent.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "sim/world/entity_def.h"
#include "sim/world/game_data.h"

namespace crumple::sim {

struct Spawn {
    EntityDef entity;

    CRUMPLE_FIELDS(Spawn, entity)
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
    EntityId target = EntityId::kNone;
    WorldPoint point;
    Direction direction = kAxisZ;
    Speed speed;

    CRUMPLE_FIELDS(Impact, target, point, direction, speed)
};

/// Damages and pushes: in full within the inner radius, falling linearly to nothing at the outer one.
struct Explode {
    WorldPoint position;
    Length inner_radius;
    Length outer_radius;
    /// On each square metre that faces it.
    ImpulsePerArea impulse;

    CRUMPLE_FIELDS(Explode, position, inner_radius, outer_radius, impulse)
};

struct Repair {
    EntityId target = EntityId::kNone;

    CRUMPLE_FIELDS(Repair, target)
};

/// The three queries answer with an event. They meet bodies that have a layer in `mask`, and never sensors.
struct Raycast {
    WorldPoint from;
    WorldPoint to;
    std::uint32_t mask = 0xffffffff;

    CRUMPLE_FIELDS(Raycast, from, to, mask)
};

struct Sweep {
    ConvexDef shape;
    Pose from;
    WorldPoint to;
    std::uint32_t mask = 0xffffffff;

    CRUMPLE_FIELDS(Sweep, shape, from, to, mask)
};

struct Overlap {
    ConvexDef shape;
    Pose pose;
    std::uint32_t mask = 0xffffffff;

    CRUMPLE_FIELDS(Overlap, shape, pose, mask)
};

/// Sets what a game must remember, such as a score or who holds a seat. An empty value removes the key.
struct SetData {
    static constexpr std::size_t kMaxValueBytes = 65'536;
    static constexpr std::size_t kMaxKeys = 65'536;
    std::string key;
    std::string value;

    CRUMPLE_FIELDS(SetData, key, value)
};

struct Command {
    std::variant<Spawn, Remove, Teleport, SetVelocity, Impact, Explode, Repair, Raycast, Sweep, Overlap, SetData,
                 VehicleCommand, BreakableCommand, JointCommand, GameInput, JudgedRay, CharacterCommand>
        action;

    CRUMPLE_FIELDS(Command, action)
};

}  // namespace crumple::sim
