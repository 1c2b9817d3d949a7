// What joints add to entities, commands, events and structure.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/core/ids.h"
#include "sim/dynamics/body_def.h"
#include "sim/math/reflection.h"

namespace crumple::sim {

namespace limits {
inline constexpr std::size_t kJoints = 262'144;
/// Of a tether, of a slider's travel either way, and from a moving body's origin to an end on each axis.
inline constexpr Length kJointReach = 1'000_m;
}  // namespace limits

/// A joint's axis is the X axis of its frames.
enum class JointKind : std::uint8_t {
    kFixed,
    /// Turns about its axis.
    kHinge,
    /// Swings its axis any way, and twists about it.
    kBall,
    /// Moves along its axis.
    kSlider,
    /// The last three are tethers, which only act on the distance between their ends.
    kRod,
    kSpring,
    kRope,
};
constexpr JointKind last_value(JointKind) { return JointKind::kRope; }
constexpr bool is_tether(JointKind kind) { return kind >= JointKind::kRod; }

// A plain Number below is in the units of the way that its joint moves: radians and newton metres for a hinge or a
// ball, and metres and newtons for a slider or a tether.

struct JointRange {
    Number low;
    Number high;

    CRUMPLE_FIELDS(JointRange, low, high)
};

/// It keeps up `speed`, unless it has a `target` or a `pose` to pull toward as a damped spring.
struct JointMotor {
    /// Its greatest force or torque.
    Number strength;
    /// For a hinge or a slider.
    Number speed;
    std::optional<Number> target;
    /// For a ball: of its second frame within its first.
    std::optional<Quat> pose;
    Frequency frequency = Frequency::of(5);
    Number damping_ratio = 1_number;

    CRUMPLE_FIELDS(JointMotor, strength, speed, target, pose, frequency, damping_ratio)
};

using Stiffness = Wide<Dimension<1, 0, -2>>;
using Damping = Wide<Dimension<1, 0, -1>>;

/// How a joint lets its bodies move.
struct JointRules {
    JointKind kind = JointKind::kFixed;
    /// Of a hinge's angle, a ball's twist, a slider's travel or a spring's length.
    std::optional<JointRange> limits;
    /// How far a ball's axis may swing.
    std::optional<Angle> cone;
    /// The force or torque that it takes to move it. A motor takes its place.
    Number friction;
    std::optional<JointMotor> motor;
    /// Of a tether. A spring has this length at rest.
    Length length;
    /// Of a spring.
    Stiffness stiffness;
    Damping damping;
    /// It breaks when the mean over a tick would pass either.
    std::optional<Force> break_force;
    std::optional<Torque> break_torque;
    /// Whether its two bodies collide with each other.
    bool collides = false;

    CRUMPLE_FIELDS(JointRules, kind, limits, cone, friction, motor, length, stiffness, damping, break_force,
                   break_torque, collides)
};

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

/// Makes a joint move with another. A hinge or a slider is geared to a hinge or a slider: it moves `ratio` times as
/// far, in radians or metres. A rope shares a pulley with a rope: it gains `ratio` times the length that the other
/// loses.
struct CouplingDef {
    /// A joint's name.
    std::string joint;
    Number ratio = 1_number;

    CRUMPLE_FIELDS(CouplingDef, joint, ratio)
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
    /// The joint waits until the other has been made.
    std::optional<CouplingDef> coupling;

    CRUMPLE_FIELDS(JointDef, body, to, rules, is_placed, axis, length, winch, rope, coupling)
    CRUMPLE_UNHASHED(rope)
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
    CRUMPLE_UNHASHED(cut)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::JointRules);
CRUMPLE_DECLARE_TYPE(crumple::sim::JointRecord);
