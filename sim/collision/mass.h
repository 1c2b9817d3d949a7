#pragma once

#include <array>

#include "sim/collision/shape.h"

namespace crumple::sim {

/// How a solid's mass is spread, in its shape's frame. Those of its pieces add up to the whole's.
struct MassMoments {
    Mass mass;
    Offset centre;
    /// The integral of r r^T dm about the centre, by rows.
    std::array<Vec3<Inertia>, 3> spread{};

    /// The same solid at another density.
    MassMoments with_mass(Mass total) const;
    MassMoments& operator+=(const MassMoments& other);
};

/// What the solver needs to know of a body's mass, in its shape's frame.
struct MassProperties {
    Mass mass;
    Offset centre;
    /// About the principal axes.
    Vec3<Inertia> inertia;
    /// Turns X, Y and Z into the principal axes.
    Quat axes;

    MassProperties with_mass(Mass total) const { return {total, centre, inertia * (total / mass), axes}; }

    CRUMPLE_FIELDS(MassProperties, mass, centre, inertia, axes)
};

MassMoments moments_of(const ConvexView& convex, Density density);

/// Where children overlap, both count. A mesh has no mass.
MassMoments moments_of(const Shape& shape, Density density);

Volume volume_of(const Shape& shape);

MassProperties properties_of(const MassMoments& moments);

/// Of a shape that is not a mesh, with this mass spread evenly.
MassProperties properties_of(const Shape& shape, Mass mass);

}  // namespace crumple::sim
