// A joint as plain data. JointSet keeps and solves them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/dynamics/body_def.h"

namespace crumple::sim {

/// Ids count up, and are never reused.
enum class JointId : std::uint64_t {};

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

struct JointEnd {
    /// None for an end that is fixed to the world.
    BodyId body = BodyId::kNone;
    /// Both in the frame of the body's shape, or in the world's.
    Offset point;
    Quat frame;
    /// The part of the shape that it is fixed to.
    PartIndex part = 0;

    CRUMPLE_FIELDS(JointEnd, body, point, frame, part)
};

/// What a joint did to its second body in the last substep, along the world's axes. The solver starts from it.
struct JointImpulses {
    Vec3<Impulse> linear;
    Vec3<AngularImpulse> angular;
    /// The part that is due to the motor or friction on each of three axes, then to each of two limits.
    std::array<Number, 5> parts{};

    CRUMPLE_FIELDS(JointImpulses, linear, angular, parts)
};

/// The system that made a joint, and that alone removes it.
enum class JointOwner : std::uint8_t { kEntity, kBreakable, kDents, kRagdoll };
constexpr JointOwner last_value(JointOwner) { return JointOwner::kRagdoll; }

struct Joint {
    JointId id{};
    JointOwner owner = JointOwner::kEntity;
    /// Angles, travel and motors are those of the second within the first.
    std::array<JointEnd, 2> ends;
    JointRules rules;
    /// How fast a tether's length changes within the tick.
    Speed winding;
    /// A broken joint holds nothing, and stays until its owner removes it. Only a broken one can have lost a body.
    bool broken = false;
    JointImpulses impulses;

    CRUMPLE_FIELDS(Joint, id, owner, ends, rules, winding, broken, impulses)
};

}  // namespace crumple::sim
