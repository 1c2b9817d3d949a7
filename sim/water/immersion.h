#pragma once

#include "sim/collision/shape.h"

namespace crumple::sim {

/// What of a shape is under a plane, in the shape's frame. Where pieces overlap both count, as they do for mass.
struct Immersion {
    Volume volume;
    /// Of that volume.
    Offset centre;
    Aabb bounds;
    /// What the plane cuts through.
    Area waterplane;
};

/// The plane is where dot(point, up) is `level`. The shape is one that can move. A capsule counts as a row of balls
/// with its volume.
Immersion immerse(const Shape& shape, const Direction& up, Length level);

}  // namespace crumple::sim
