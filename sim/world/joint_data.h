// The definitions, commands, events, records and saved state of the joints that are entities.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/joints/joint.h"
#include "sim/world/ids.h"

namespace crumple::sim {

/// What one end of a joint is fixed to.
struct JointSide {
    /// An entity's name. Empty for the world.
    std::string entity;
    /// The part name of one of its bodies. If this is empty, it is the body that is nearest to the end.
    std::string part;
    /// Where the end is, in the frame of that entity's shapes.
    std::optional<Offset> point;

    CRUMPLE_FIELDS(JointSide, entity, part, point)
};

/// Changes the length of a tether.
struct Winch {
    Length shortest;
    Length longest = limits::kJointReach;
    /// Unless a command gives another.
    Speed speed = 1_mps;
    /// It stalls under a greater pull.
    std::optional<Force> force;

    CRUMPLE_FIELDS(Winch, shortest, longest, speed, force)
};

/// An entity without a body, which joins two others as they stand when both first exist.
///
/// An end without a point of its own is at the entity's position, if it `is_placed`, or else at the other end. But a
/// tether has only its `to` end there, and any other end of it is at its body's centre of mass.
struct JointDef {
    JointSide body;
    JointSide to;
    /// A tether's length is not read from here.
    JointRules rules;
    bool is_placed = false;
    /// In the entity's own frame.
    Direction axis = kAxisY;
    /// Of a tether. If it is absent, it is the distance between the ends.
    std::optional<Length> length;
    Winch winch;
    /// Names the looks of a tether, for clients.
    std::string rope;

    CRUMPLE_FIELDS(JointDef, body, to, rules, is_placed, axis, length, winch, rope)
};

/// The frame, within its entity's, of a joint with this axis.
Quat frame_along(const Direction& axis);

/// Starts a tether's winch. It stops at the length, which is held to the winch's range. A speed of 0 stops it now.
struct Wind {
    EntityId target = EntityId::kNone;
    Length length;
    std::optional<Speed> speed;

    CRUMPLE_FIELDS(Wind, target, length, speed)
};

/// Breaks a joint of any kind.
struct Cut {
    EntityId target = EntityId::kNone;
    /// For clients: the share of a tether's length that stays on its `to` end.
    Ratio at = 0.5_ratio;

    CRUMPLE_FIELDS(Cut, target, at)
};

/// Replaces a joint's motor, or takes it away.
struct SetMotor {
    EntityId target = EntityId::kNone;
    std::optional<JointMotor> motor;

    CRUMPLE_FIELDS(SetMotor, target, motor)
};

using JointCommand = std::variant<Wind, Cut, SetMotor>;

struct JointBreakEvent {
    static constexpr std::string_view kEventType = "joint_break";
    EntityId entity = EntityId::kNone;
    WorldPoint point;
    /// "load", "command", "lost" when what an end was fixed to has gone, or "reach" when it could not be made.
    std::string cause;

    CRUMPLE_FIELDS(JointBreakEvent, entity, point, cause)
};

/// A winch has stopped by itself.
struct WinchEvent {
    static constexpr std::string_view kEventType = "winch";
    EntityId entity = EntityId::kNone;
    Length length;
    /// It could not reach the length that was asked for.
    bool stalled = false;

    CRUMPLE_FIELDS(WinchEvent, entity, length, stalled)
};

using JointEvent = std::variant<JointBreakEvent, WinchEvent>;

/// A tether's length as time passes, so that a winch changes a record only when it starts or stops.
struct TetherLength {
    /// The length at the tick `since`. From then it moves toward `goal` at `speed`, and stays there.
    Length start;
    Length goal;
    Speed speed;
    Tick since = 0;

    /// It accepts any values.
    Length at(Tick tick, int tick_rate) const;

    CRUMPLE_FIELDS(TetherLength, start, goal, speed, since)
};

struct JointEndRecord {
    /// None for an end that is fixed to the world, or is loose.
    BodyId body = BodyId::kNone;
    /// In the frame of the body's shapes, as a BodyRecord's pivot is. Without a body it is in the world.
    Offset point;
    /// What it was fixed to has gone, and `point` is where that happened.
    bool loose = false;

    CRUMPLE_FIELDS(JointEndRecord, body, point, loose)
};

/// What a client knows of a joint, beyond its JointDef. There is none while the joint waits for an entity that it
/// names. It goes with its entity.
struct JointRecord {
    EntityId entity = EntityId::kNone;
    /// The `to` end, then the `body` end.
    std::array<JointEndRecord, 2> ends;
    TetherLength length;
    /// Set once it is broken: the share of a tether's length that stays on its first end.
    std::optional<Ratio> cut;

    CRUMPLE_FIELDS(JointRecord, entity, ends, length, cut)
};

struct JointEntityState {
    EntityId entity = EntityId::kNone;
    JointId joint{};
    /// For how many ticks in a row its winch has been overloaded.
    std::int32_t strained_ticks = 0;

    CRUMPLE_FIELDS(JointEntityState, entity, joint, strained_ticks)
};

struct JointsState {
    /// All of a world's joints, whoever owns them, in order of id.
    std::vector<Joint> joints;
    JointId next_id{};
    std::vector<JointEntityState> entities;

    CRUMPLE_FIELDS(JointsState, joints, next_id, entities)
};

}  // namespace crumple::sim
