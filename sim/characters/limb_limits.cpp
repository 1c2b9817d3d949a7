#include "sim/characters/limb_limits.h"

#include "sim/math/trigonometry.h"

namespace crumple::sim {

Pose within_joint(const Limb& limb, const Pose& parent, const Pose& own) {
    constexpr Angle kPlay = kPi / 60;
    const Quat socket = parent.rotation * limb.parent_frame;
    Quat turn = inverse(socket) * own.rotation * limb.frame;
    if (turn.w < Ratio{}) turn = {-turn.x, -turn.y, -turn.z, -turn.w};

    // It twists about X first, and then swings.
    const Angle twist = arc_tangent(turn.x, turn.w) * 2;
    const Quat swing = turn * rotation_about(kAxisX, -twist);
    const Polar<Ratio> lean = polar(Direction{{}, swing.y, swing.z});
    const Angle bend = arc_tangent(lean.length, swing.w) * 2;
    const Angle held_twist = std::clamp(twist, to<Angle>(limb.limits.low) - kPlay, to<Angle>(limb.limits.high) + kPlay);
    const Angle held_bend = std::min(bend, (limb.is_hinge ? Angle{} : limb.cone) + kPlay);

    const WorldPoint pivot = parent.to_world(limb.joint);
    const Polar<Length> gap = polar(offset_between(pivot, own.to_world(limb.joint)));
    if (held_twist == twist && held_bend == bend && gap.length <= kLimbPlay) return own;
    const Quat rotation = normalised(socket * rotation_about(lean.direction, held_bend) *
                                     rotation_about(kAxisX, held_twist) * inverse(limb.frame));
    return {pivot + along(gap.direction, std::min(gap.length, kLimbPlay)) - rotate(rotation, limb.joint), rotation};
}

}  // namespace crumple::sim
