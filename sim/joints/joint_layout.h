// The rows that each kind of joint is made of, for a JointGroup. joint_setup.inl.h has those for lanes.
#pragma once

#include <array>
#include <vector>

#include "sim/joints/built_joint.h"
#include "sim/joints/fine.h"

namespace crumple::sim {

/// How a joint stands at some moment of a tick.
struct JointConfiguration {
    /// From the first end to the second, and from each body's centre to its end.
    Offset gap;
    std::array<Offset, 2> arms;
    std::array<Quat, 2> frames;
    /// Of a tether.
    Length length;
};

/// One way in which a joint's second end can move against its first. Its numbers are in SI units.
struct JointAxis {
    Direction direction;
    /// It is about the direction, rather than along it.
    bool is_angular = false;
};

struct RowLayout {
    enum class Kind : std::uint8_t {
        kLock,
        /// It only pushes along its axis, or only against it.
        kLowLimit,
        kHighLimit,
        /// A motor that keeps up a speed, or friction.
        kDrive,
        /// These two act once in a substep.
        kServo,
        kSpring,
    };
    static constexpr std::uint8_t kNoPart = 0xff;

    Kind kind = Kind::kLock;
    JointAxis axis;
    /// How far it is past where it should be, and how fast that place moves.
    Number error;
    Number speed;
    /// Its place in JointImpulses::parts.
    std::uint8_t part = kNoPart;
    /// It measures its own axis plus this much of its partner's.
    Number partner_share;
    JointAxis partner_axis;
};

/// A joint in a layout.
struct StandingJoint {
    const BuiltJoint& joint;
    JointConfiguration configuration;
};

/// What a layout needs beyond the joint itself.
struct LayoutContext {
    /// The joint that it is coupled to, or null.
    const StandingJoint* partner = nullptr;
    /// It is a rope whose length is seen to by the one that shares its pulley.
    bool is_reeved = false;
    Number slip;
    /// Half of an angle that its twist is within half a turn of. If it has limits, the layout moves this to the twist.
    SineCosine mark;
};

/// Appends the joint's rows, with its locks first. Which rows there are depends on its rules and its partner alone.
void lay_out(const StandingJoint& joint, LayoutContext& context, std::vector<RowLayout>& rows);

}  // namespace crumple::sim
