#include "sim/characters/limb_shapes.h"

#include <algorithm>
#include <memory>

#include "sim/characters/ragdoll_build.h"

namespace crumple::sim {

LimbShapes::LimbShapes(const RagdollType& type) : type_(RagdollBuild(type, Detail::kHigh).type()) {
    Length top;
    for (const Limb& limb : type_.limbs) {
        const SharedConvex convex =
            make_convex(limb.shape.convex, {basis_of(limb.shape.rotation), limb.shape.position});
        shapes_.push_back(
            std::make_shared<const Shape>(std::vector<ShapeChild>{{convex, static_cast<PartIndex>(shapes_.size())}}));
        const Aabb& bounds = convex->bounds();
        top = std::max(top, bounds.high.y);
        // With its arms over its head, a person is about a third taller.
        reach_ = std::max(reach_, length(highest(-bounds.low, bounds.high)) * 3 / 2);
    }
    for (std::size_t limb = 0; limb < shapes_.size(); ++limb) {
        if (shapes_[limb]->bounds().centre().y < top * 0.42_ratio && !is_above_waist(type_, limb))
            legs_.push_back(limb);
    }
    leg_margin_ = make_convex(SphereDef{std::clamp(top / 36, 0.01_m, 1_m)});
}

std::optional<ShapeHit> LimbShapes::cast_ray_at_limb(std::size_t limb, const Segment& ray) const {
    return sim::cast_ray(*shapes_[limb], ray);
}

std::optional<ShapeHit> LimbShapes::cast_ray(Length height, const Posing& posing, const Moment& now,
                                             const Segment& ray) const {
    const CharacterRecord& record = posing.locomotion.record;
    if (record.down || length(ray.nearest_to({})) > reach_) return std::nullopt;
    const std::vector<Pose> poses = animated_poses(type_, height, posing.locomotion, posing.animation, now);
    std::optional<ShapeHit> first;
    const auto try_limb = [&](std::size_t limb, const auto& cast) {
        const Transform frame{basis_of(poses[limb].rotation), to<Length>(poses[limb].position)};
        const std::optional<ShapeHit> hit =
            cast(Segment{frame.unapply(ray.from), unrotate(frame.basis, ray.direction), ray.length});
        if (hit && (!first || hit->distance < first->distance))
            first = {hit->distance, frame.apply(hit->point), rotate(frame.basis, hit->normal), hit->part};
    };
    for (std::size_t limb = 0; limb < shapes_.size(); ++limb)
        try_limb(limb, [&](const Segment& local) { return cast_ray_at_limb(limb, local); });
    if (first || record.posture != Posture::kStand) return first;

    // Drawn legs take a moment to fall into step after a change of pace, so a ray that just misses one is taken to hit.
    for (const std::size_t limb : legs_) {
        try_limb(limb, [&](const Segment& local) {
            return sweep(
                *shapes_[limb],
                {*leg_margin_, {.origin = local.from}, local.direction, local.length, StartingOverlap::kIgnore});
        });
    }
    return first;
}

}  // namespace crumple::sim
