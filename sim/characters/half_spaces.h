#pragma once

#include <optional>
#include <span>

#include "sim/math/vec3.h"

namespace crumple::sim {

/// The points whose dot product with `normal` is at least `offset`.
struct HalfSpace {
    Direction normal;
    Length offset;

    Length shortfall(const Offset& point) const { return offset - dot(point, normal); }
};

/// The point nearest to `target` that is in all of them, unless they leave no room. Being exact, it gives one answer in
/// a corner of any angle, where pushing out of each in turn would jitter.
std::optional<Offset> nearest_inside(std::span<const HalfSpace> spaces, const Offset& target);

}  // namespace crumple::sim
