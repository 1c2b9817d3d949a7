#include "sim/characters/ragdoll_build.h"

#include "sim/characters/limb_clips.h"
#include "sim/collision/separation.h"
#include "sim/joints/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

void check_limb(const RagdollType& type, std::size_t index) {
    const Limb& limb = type.limbs[index];
    require(!limb.name.empty() && limb.name.size() <= 64 && type.find(limb.name) == index, "name",
            "must be its own, and have from 1 to 64 bytes");
    require(index == 0 || limb.parent < index, "parent", "must be an earlier limb");
    require_within("weight", limb.weight, "0.001", "10000");
    require_within("from", limb.joint, "-25", "25");
    require_within("shape", limb.shape.position, "-25", "25");
    require_within("friction", limb.friction, "0", "1000000");
    require_within("strength", limb.strength, "0", "1000000");
    for (const Quat& rotation : {limb.shape.rotation, limb.parent_frame, limb.frame, limb.standing, limb.crouching})
        require(is_unit(rotation), "a limb's rotation is not a unit quaternion");
    if (index > 0) validate(rules_of(limb, {}, Tuning::one()));
}

// The solver passes a load down a chain slowly where a link spins far more easily than its neighbours, as a slim limb
// does about its own axis, or a hand does beside its arm.
MassProperties steadied(MassProperties mass, const MassProperties& parent) {
    const Inertia least = std::max(largest_component(mass.inertia) / 2 + mass.mass * 0.06_m * 0.06_m,
                                   largest_component(parent.inertia) * 0.4_number);
    mass.inertia = highest(mass.inertia, Vec3<Inertia>{least, least, least});
    return mass;
}

// The part of a turn that is about the hinge's axis, within its limits.
Angle hinge_angle(const Limb& limb, const Quat& turn) {
    const Quat within = inverse(limb.parent_frame) * turn * limb.frame;
    const Angle half = within.w < Ratio{} ? arc_tangent(-within.x, -within.w) : arc_tangent(within.x, within.w);
    return to<Angle>(std::max(limb.limits.low, std::min(wide(half * 2), limb.limits.high)));
}

}  // namespace

Quat within_limits(const Limb& limb, const Quat& turn) {
    Quat own = inverse(limb.parent_frame) * turn * limb.frame;
    if (own.w < Ratio{}) own = {-own.x, -own.y, -own.z, -own.w};
    // It twists about X first, and then swings.
    const Quat swing = own * rotation_about(kAxisX, -arc_tangent(own.x, own.w) * 2);
    const Polar<Ratio> lean = polar(Direction{{}, swing.y, swing.z});
    const Angle bend = std::min(arc_tangent(lean.length, swing.w) * 2, limb.is_hinge ? Angle{} : limb.cone);
    return normalised(limb.parent_frame * (bend > Angle{} ? rotation_about(lean.direction, bend) : Quat{}) *
                      rotation_about(kAxisX, hinge_angle(limb, turn)) * inverse(limb.frame));
}

JointRules rules_of(const Limb& limb, const Quat& turn, Tuning power) {
    constexpr Torque kNewtonMetre = Torque::of(1);
    JointRules rules{.kind = limb.is_hinge ? JointKind::kHinge : JointKind::kBall, .limits = limb.limits};
    if (!limb.is_hinge) rules.cone = limb.cone;
    if (limb.strength * power <= limb.friction) {
        rules.friction = limb.friction / kNewtonMetre;
        return rules;
    }
    // The frequency is that of the limb's own inertia, and it has the rest of the body to hold up.
    rules.motor = {.strength = limb.strength * power / kNewtonMetre, .frequency = Frequency::of(30)};
    if (limb.is_hinge) {
        rules.motor->target = hinge_angle(limb, turn);
    } else {
        rules.motor->pose = normalised(inverse(limb.parent_frame) * turn * limb.frame);
    }
    return rules;
}

RagdollBuild::RagdollBuild(RagdollType type, Detail detail) : type_(std::move(type)) {
    require_count("limb", type_.limbs.size(), 1, RagdollType::kMaxLimbs);
    validate(type_.material);
    Number total;
    for (std::size_t index = 0; index < type_.limbs.size(); ++index) {
        check_under("limb." + std::to_string(index + 1), [&] { check_limb(type_, index); });
        total += type_.limbs[index].weight;
    }
    validate_clips(type_);

    std::vector<std::vector<ShapeChild>> children;
    std::vector<MassMoments> moments;
    for (const Limb& limb : type_.limbs) {
        const std::size_t parent = part_of_.empty() ? 0 : part_of_[limb.parent];
        const bool is_merged = !part_of_.empty() && detail > limb.least_detail;
        if (!is_merged) {
            parts_.push_back({part_of_.size(), parent});
            children.emplace_back();
            moments.emplace_back();
        }
        part_of_.push_back(is_merged ? parent : parts_.size() - 1);
        const SharedConvex convex =
            make_convex(limb.shape.convex, {basis_of(limb.shape.rotation), limb.shape.position});
        const Length size = largest_component(convex->bounds().size());
        require(size >= 0.02_m && size <= 20_m, "the limb " + limb.name + " must be from 2 cm to 20 m long");
        children[part_of_.back()].push_back({convex});
        moments[part_of_.back()] += moments_of(convex->view(), Density::of(1)).with_mass(1_kg * (limb.weight / total));
    }
    for (std::size_t part = 0; part < parts_.size(); ++part) {
        parts_[part].shape = std::make_shared<const Shape>(std::move(children[part]));
        parts_[part].mass = steadied(properties_of(moments[part]), parts_[parts_[part].parent].mass);
    }
    find_near_pairs();
}

void RagdollBuild::find_near_pairs() {
    const auto touch = [](const Shape& first, const Shape& second) {
        return std::ranges::any_of(first.children(), [&](const ShapeChild& one) {
            return std::ranges::any_of(second.children(), [&](const ShapeChild& other) {
                return find_axis(one.convex->view(), other.convex->view(), {}, 0.01_m).distance < 0.01_m;
            });
        });
    };
    for (std::size_t second = 1; second < parts_.size(); ++second) {
        const std::size_t parent = parts_[second].parent;
        for (std::size_t first = 0; first < second; ++first) {
            if (first != parent &&
                (first == parts_[parent].parent || touch(*parts_[first].shape, *parts_[second].shape)))
                near_pairs_.emplace_back(first, second);
        }
    }
}

std::vector<Pose> RagdollBuild::assemble(std::span<const Pose> poses) const {
    CRUMPLE_ASSERT(poses.size() == type_.limbs.size());
    std::vector<Pose> placed{poses.front()};
    for (const Part& part : parts().subspan(1)) {
        const Limb& limb = type_.limbs[part.limb];
        const Pose parent = placed[part.parent];
        const Quat turn = within_limits(limb, inverse(parent.rotation) * poses[part.limb].rotation);
        const Quat rotation = normalised(parent.rotation * turn);
        placed.push_back({parent.to_world(limb.joint) - rotate(rotation, limb.joint), rotation});
    }
    return placed;
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_BOXED(crumple::sim::RagdollType);
