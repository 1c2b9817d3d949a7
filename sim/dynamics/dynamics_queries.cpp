#include <algorithm>

#include "sim/collision/beam.h"
#include "sim/dynamics/dynamics_parts.h"

namespace crumple::sim {
namespace {

bool passes(const Body& body, const QueryFilter& filter) {
    return !body.traits.sensor && body.id != filter.ignore && filter.filter.meets(body.traits.filter);
}

BodyHit in_world(const Body& body, const ShapeHit& hit) {
    return {body.id,
            hit.part,
            hit.distance,
            body.origin + rotate(body.basis, hit.point),
            rotate(body.basis, hit.normal),
            body.shape->material_of(hit.part, body.traits.material)};
}

// Rotating a vector is safe only up to kMaxOffset. Wide numbers take over for the rare longer one.
Offset to_local(const Body& body, const WorldPoint& point) {
    const Offset offset = offset_between(body.origin, point);
    return component_sum(offset) <= kMaxOffset ? unrotate(body.basis, offset)
                                               : to<Length>(unrotate(body.basis, wide(offset)));
}

Transform placed_in(const Body& body, const Pose& pose) {
    return {inverse(body.basis) * basis_of(pose.rotation), to_local(body, pose.position)};
}

// `bounds` is the moving thing's box around `start`, in the world's orientation. cast(body, from, length) gets only the
// part of the path that is near the body, so a path may cross the whole world.
template <class Cast>
std::optional<BodyHit> first_hit(const Stage& stage, const WorldPoint& start, const Aabb& bounds,
                                 const Direction& direction, Length length, const QueryFilter& filter, Cast cast) {
    Beam beam{to<Length>(start) + bounds.centre(), direction, length, bounds.size() / 2};
    const Length reach = component_sum(highest(-bounds.low, bounds.high));
    std::optional<BodyHit> first;
    const auto try_body = [&](std::uint32_t slot) {
        const Body& body = stage.bodies.at(slot);
        if (!passes(body, filter)) return;
        // Always the whole path, so that a hit does not depend on which bodies came before.
        const Beam local{to_local(body, start), unrotate(body.basis, direction), length, {reach, reach, reach}};
        if (!local.touches(body.shape->bounds())) return;
        const Length skipped = local.distance_to(body.shape->bounds());
        const Length crossing = std::min(sim::length(body.shape->bounds().size()) + reach * 4 + 1_m, kMaxOffset);
        const Offset from = local.from() + along(local.direction(), skipped);
        std::optional<ShapeHit> hit =
            cast(body, Segment{from, local.direction(), std::min(length - skipped, crossing)});
        if (!hit) return;
        hit->distance += skipped;
        if (first && std::pair{hit->distance, slot} > std::pair{first->distance, slot_of(first->body)}) return;
        first = in_world(body, *hit);
        beam.set_length(hit->distance);
    };
    stage.broadphase.search([&](const GridBox& box) { return beam.touches(box.widened()); }, try_body);
    return first;
}

template <class Accept>
void list_bodies_in(const Stage& stage, const Aabb& region, const QueryFilter& filter, std::vector<BodyId>& found,
                    Accept accept) {
    found.clear();
    const GridBox on_grid = GridBox::around(region);
    stage.broadphase.search([&](const GridBox& box) { return box.overlaps(on_grid); },
                            [&](std::uint32_t slot) {
                                const Body& body = stage.bodies.at(slot);
                                if (passes(body, filter) && body.bounds().overlaps(region) && accept(body))
                                    found.push_back(body.id);
                            });
    std::ranges::sort(found, {}, slot_of);
}

}  // namespace

std::optional<BodyHit> Dynamics::cast_ray(const WorldPoint& from, const Direction& direction, Length length,
                                          const QueryFilter& filter) const {
    return first_hit(parts_->stage, from, {}, direction, length, filter,
                     [](const Body& body, const Segment& ray) { return sim::cast_ray(*body.shape, ray); });
}

std::optional<BodyHit> Dynamics::sweep(const WorldSweep& path, const QueryFilter& filter) const {
    const Basis basis = basis_of(path.start.rotation);
    return first_hit(parts_->stage, path.start.position, path.convex.bounds().transformed({basis}), path.direction,
                     path.length, filter, [&](const Body& body, const Segment& near) {
                         const Transform start{inverse(body.basis) * basis, near.from};
                         return sim::sweep(*body.shape,
                                           {path.convex, start, near.direction, near.length, path.starting_overlap});
                     });
}

std::vector<BodyId> Dynamics::bodies_near(const WorldPoint& centre, Length radius, const QueryFilter& filter) const {
    std::vector<BodyId> found;
    list_bodies_near(centre, radius, filter, found);
    return found;
}

void Dynamics::list_bodies_near(const WorldPoint& centre, Length radius, const QueryFilter& filter,
                                std::vector<BodyId>& found) const {
    const Offset middle = to<Length>(centre);
    list_bodies_in(parts_->stage, Aabb{middle, middle}.inflated(radius), filter, found,
                   [](const Body&) { return true; });
}

std::vector<BodyId> Dynamics::overlapping(const Convex& convex, const Pose& pose, const QueryFilter& filter) const {
    const Aabb region = convex.bounds().transformed({basis_of(pose.rotation), to<Length>(pose.position)});
    std::vector<BodyId> found;
    list_bodies_in(parts_->stage, region, filter, found,
                   [&](const Body& body) { return overlaps(*body.shape, convex, placed_in(body, pose)); });
    return found;
}

BodyHit Dynamics::nearest_surface(BodyId id, const WorldPoint& point) const {
    const Body& target = body(id);
    // From further away, the nearest place is the same for all purposes.
    const Offset local = to_local(target, point);
    const Aabb& bounds = target.shape->bounds();
    const Offset on_bounds = highest(bounds.low, lowest(bounds.high, local));
    const Polar<Length> outside = polar(local - on_bounds);
    const Length skipped = std::max(outside.length - 500_m, Length{});
    ShapeHit hit = sim::nearest_surface(*target.shape, local - along(outside.direction, skipped));
    hit.distance += skipped;
    return in_world(target, hit);
}

}  // namespace crumple::sim
