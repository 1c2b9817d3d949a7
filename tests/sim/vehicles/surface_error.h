#pragma once

#include <algorithm>
#include <vector>

#include "content/geometry/numbers.h"
#include "sim/collision/shape_query.h"
#include "sim/dents/lattice.h"
#include "sim/math/random.h"

namespace crumple::content {

/// The rest shape's surface, seen from a random side.
inline sim::ShapeHit random_surface_point(const sim::Shape& rest, sim::Random& random) {
    const sim::Aabb& box = rest.bounds();
    const auto inside = [&] {
        return sim::Offset{random.between(box.low.x, box.high.x), random.between(box.low.y, box.high.y),
                           random.between(box.low.z, box.high.z)};
    };
    const sim::Length far = component_sum(box.size());
    for (;;) {
        const sim::Offset aim = inside();
        const sim::Offset from = inside();
        const sim::Direction way = direction_of(inside() - from);
        if (const auto hit = cast_ray(rest, {aim - along(way, far), way, far})) return *hit;
    }
}

/// How far the collision is from the lattice's surface, for a ray that meets that surface squarely.
inline double surface_error(const sim::ShapeHit& at, const sim::Lattice& lattice, const sim::Shape& collision) {
    const auto step = from_double<sim::Length>(0.002);
    const auto stand_off = from_double<sim::Length>(0.15);
    const sim::Offset point = lattice.deformed(at.point);
    const auto tangent = [&](const sim::Direction& way) {
        return wide(lattice.deformed(at.point + along(way, step)) - point);
    };
    const sim::Direction across = perpendicular(at.normal);
    const sim::Direction normal = direction_of(cross(tangent(across), tangent(cross(at.normal, across))));
    const auto hit = cast_ray(collision, {point + along(normal, stand_off), -normal, stand_off * 2});
    return to_double(hit ? abs(hit->distance - stand_off) : stand_off);
}

/// In rising order.
inline std::vector<double> surface_errors(const sim::Shape& rest, const sim::Lattice& lattice,
                                          const sim::Shape& collision, int rays) {
    sim::Random random{1};
    std::vector<double> errors(rays);
    for (double& error : errors) error = surface_error(random_surface_point(rest, random), lattice, collision);
    std::ranges::sort(errors);
    return errors;
}

}  // namespace crumple::content
