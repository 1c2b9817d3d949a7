// A joint as plain data. JointSet keeps and solves them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/core/joint_data.h"
#include "sim/dynamics/body_def.h"

namespace crumple::sim {

/// Ids count up, and are never reused.
enum class JointId : std::uint64_t {};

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
    /// The part that is due to the motor or friction on each of three axes, then to each of two limits. A gear has the
    /// second place, which its joint has no other use for.
    std::array<Number, 5> parts{};

    CRUMPLE_FIELDS(JointImpulses, linear, angular, parts)
};

/// See CouplingDef. It does nothing once either joint is broken or has gone.
struct Coupling {
    JointId joint{};
    Number ratio = 1_number;

    CRUMPLE_FIELDS(Coupling, joint, ratio)
};

/// Which half of its limits an angle is well within. Poses alone cannot tell 180 degrees from -180.
enum class Lean : std::uint8_t { kNone, kLow, kHigh };
constexpr Lean last_value(Lean) { return Lean::kHigh; }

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
    Lean lean = Lean::kNone;
    /// To a joint with a lower id.
    std::optional<Coupling> coupling;
    /// How far it is ahead of where its gear should have it.
    Number slip;

    CRUMPLE_FIELDS(Joint, id, owner, ends, rules, winding, broken, impulses, lean, coupling, slip)
};

/// Whether it is a reinforcing bar across a crack in a breakable.
inline bool is_bar(const Joint& joint) {
    return joint.owner == JointOwner::kBreakable && joint.rules.kind == JointKind::kSpring;
}

/// What a joint with an awake body did in a tick.
struct JointLoad {
    JointId joint{};
    JointOwner owner = JointOwner::kEntity;
    /// On its second body. The first got the opposite.
    Vec3<Impulse> impulse;
    /// Of the second frame within the first, as the tick began.
    Quat turn_before;
    /// It could not hold, and is broken now.
    bool broke = false;
    /// Its motor keeps up a speed, and is not stalled.
    bool is_driving = false;
    /// One of its bodies is watched, and so may have to answer for the load.
    bool is_watched = false;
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

CRUMPLE_DECLARE_TYPE(crumple::sim::JointsState);
