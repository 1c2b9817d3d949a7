#include "sim/characters/limb_shapes.h"

#include <algorithm>
#include <memory>

#include "sim/characters/ragdoll_build.h"

namespace crumple::sim {
namespace {

// As a client draws one that has no clip for sitting: leaning back, with the legs and arms forward.
Quat sitting_turn(const Limb& limb) {
    const auto forward = [&](Angle by) { return rotation_about(kAxisX, -by) * limb.standing; };
    const auto bent = [&](Angle by) { return rotation_about(rotate(limb.frame, kAxisX), by) * limb.standing; };
    if (limb.name.ends_with("thigh")) return forward(1.55_rad);
    if (limb.name.ends_with("shin")) return bent(0.6_rad);
    if (limb.name.ends_with("upper_arm")) return forward(1_rad);
    if (limb.name.ends_with("forearm")) return bent(0.5_rad);
    return limb.standing;
}

std::vector<ShapeChild> posed_limbs(const RagdollBuild& build, Stance stance, Length height) {
    const std::vector<Limb>& limbs = build.type().limbs;
    std::vector<Quat> turns;
    for (const Limb& limb : limbs) {
        turns.push_back(stance == Stance::kSit      ? normalised(sitting_turn(limb))
                        : stance == Stance::kCrouch ? limb.crouching
                                                    : limb.standing);
    }
    if (stance == Stance::kSit) turns.front() = rotation_about(kAxisX, -0.3_rad);
    const std::vector<Pose> poses = build.arrange(turns, stance == Stance::kProne);
    const Length hips = to<Length>(poses.front().to_world(limbs.front().joint).y);
    const Offset shift{{}, stance == Stance::kSit ? height * 0.09_ratio - hips : Length{}, {}};
    std::vector<ShapeChild> children;
    for (std::size_t part = 0; part < poses.size(); ++part) {
        const ChildDef& shape = build.limb_of(part).shape;
        const Transform placement{basis_of(normalised(poses[part].rotation * shape.rotation)),
                                  to<Length>(poses[part].to_world(shape.position)) + shift};
        children.push_back({make_convex(shape.convex, placement), static_cast<PartIndex>(build.parts()[part].limb)});
    }
    return children;
}

}  // namespace

Stance stance_of(const CharacterRecord& record) {
    if (record.down) return Stance::kDown;
    return record.vehicle != EntityId::kNone ? Stance::kSit : static_cast<Stance>(record.posture);
}

LimbShapes::LimbShapes(const RagdollType& type) : material_(type.material) {
    const RagdollBuild build(type, Detail::kHigh);
    for (const Limb& limb : type.limbs) names_.push_back(limb.name);
    Length height;
    for (const Stance stance : {Stance::kStand, Stance::kCrouch, Stance::kProne, Stance::kSit}) {
        const Aabb& bounds =
            shapes_.emplace_back(std::make_shared<const Shape>(posed_limbs(build, stance, height)))->bounds();
        height = shapes_.front()->bounds().high.y;
        reach_ = std::max(reach_, length(highest(-bounds.low, bounds.high)));
    }

    // Drawn legs swing, so a ray that passes between these or just beside them is taken to hit.
    std::vector<ShapeChild> legs;
    for (const ShapeChild& child : shapes_.front()->children()) {
        if (child.convex->bounds().centre().y < height * 0.42_ratio && !names_[child.part].ends_with("hand"))
            legs.push_back(child);
    }
    const Length margin = std::clamp(height / 36, 0.01_m, 1_m);
    if (!legs.empty()) legs_ = std::make_shared<const Shape>(std::move(legs));
    leg_margin_ = make_convex(SphereDef{margin});
    reach_ += margin;
}

std::optional<ShapeHit> LimbShapes::cast_ray(Stance stance, const Segment& ray) const {
    if (stance == Stance::kDown) return std::nullopt;
    if (auto hit = sim::cast_ray(*shapes_[static_cast<std::size_t>(stance)], ray)) return hit;
    if (stance != Stance::kStand || legs_ == nullptr) return std::nullopt;
    return sweep(*legs_, {*leg_margin_, {.origin = ray.from}, ray.direction, ray.length, StartingOverlap::kIgnore});
}

}  // namespace crumple::sim
