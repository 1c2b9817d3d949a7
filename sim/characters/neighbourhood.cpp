#include "sim/characters/neighbourhood.h"

#include "sim/math/assert.h"

namespace crumple::sim {

void Neighbourhood::gather(const Dynamics& dynamics, const Body& own, const WorldPoint& origin, const Aabb& region,
                           const Locate& locate) {
    obstacles_.clear();
    const QueryFilter filter{own.traits.filter, own.id};
    dynamics.list_bodies_near(origin + region.centre(), largest_component(region.size()) / 2, filter, near_);
    for (const BodyId id : near_) {
        const Body& body = dynamics.body(id);
        const std::optional<WorldPoint> place = locate(body);
        if (!place) continue;
        const Transform to_body{inverse(body.basis), unrotate(body.basis, offset_between(*place, origin))};
        const Aabb local = region.transformed(to_body);
        body.shape->for_each_piece(
            [&](const Aabb& box) { return box.overlaps(local); },
            [&](const ConvexView&, PartIndex, std::uint32_t index) { obstacles_.push_back({&body, to_body, index}); });
    }
}

void Neighbourhood::set_figure(const Convex& figure) {
    CRUMPLE_ASSERT(!figure.view().is_hull() && figure.view().radius > Length{});
    figure_ = &figure;
    for (Obstacle& obstacle : obstacles_) obstacle.asked.reset();
}

Axis Neighbourhood::gap(Obstacle& obstacle, const Offset& feet) {
    CRUMPLE_ASSERT(figure_ != nullptr);
    if (obstacle.asked != feet) {
        const Transform placement{obstacle.to_body.basis, obstacle.to_body.apply(feet)};
        obstacle.body->shape->visit_piece(obstacle.piece, [&](const ConvexView& piece, PartIndex, std::uint32_t) {
            const Axis local = find_axis(piece, figure_->view(), placement, radius());
            obstacle.answer = {local.distance, unrotate(placement.basis, local.normal)};
        });
        obstacle.asked = feet;
    }
    return {obstacle.answer.distance + obstacle.allowed_depth, obstacle.answer.normal};
}

Offset Neighbourhood::touching_point(const Offset& feet, const Axis& gap) const {
    const Length centre = gap.normal.y < -0.01_ratio ? figure_->bounds().high.y - radius() : radius();
    return feet + Offset{{}, centre, {}} - along(gap.normal, radius() + gap.distance);
}

std::optional<ShapeHit> Neighbourhood::look_down(const Obstacle& obstacle, const Offset& from, Length length) {
    const Transform& to_body = obstacle.to_body;
    std::optional<ShapeHit> hit = cast_ray(*obstacle.body->shape, {to_body.apply(from), -to_body.basis.y, length});
    if (hit) {
        hit->point = to_body.unapply(hit->point);
        hit->normal = unrotate(to_body.basis, hit->normal);
    }
    return hit;
}

}  // namespace crumple::sim
