#include "sim/collision/mass.h"

#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

using Spread = std::array<Vec3<Inertia>, 3>;
using Arm = Vec3<Wide<Metres>>;

void add_point_mass(Spread& spread, const Arm& arm, Mass mass) {
    for (int row = 0; row < 3; ++row) spread[row] += arm * (arm[row] * mass);
}

// A cylinder, which may have no length, between two half spheres of their own density.
MassMoments round_moments(const ConvexView& convex, Density density, Density density_of_ends) {
    CRUMPLE_ASSERT(convex.radius > Length{});
    const Polar<Wide<Metres>> axis = polar(wide(convex.vertices.back() - convex.vertices.front()));
    const Wide<Metres> radius = convex.radius;
    const Mass cylinder = density * kPi * radius * radius * axis.length;
    const Mass ball = density_of_ends * kPi * radius * radius * radius * 4 / 3;
    const Inertia across = (cylinder / 4 + ball / 5) * radius * radius;
    const Inertia lengthwise =
        cylinder * axis.length * axis.length / 12 +
        ball * (radius * radius / 5 + axis.length * axis.length / 4 + axis.length * radius * 3 / 8);
    MassMoments moments{cylinder + ball, convex.centre};
    for (int row = 0; row < 3; ++row) {
        moments.spread[row] = along(axis.direction, (lengthwise - across) * axis.direction[row]);
        moments.spread[row][row] += across;
    }
    return moments;
}

// Tetrahedra from a point inside to a fan over each face.
MassMoments hull_moments(const ConvexView& hull, Density density) {
    MassMoments moments;
    Vec3<Wide<Dimension<1, 1, 0>>> first_moment;
    for (const HullFace& face : hull.faces) {
        const auto arm = [&](std::size_t corner) {
            return wide(hull.vertices[hull.corners_of(face)[corner].vertex] - hull.centre);
        };
        for (std::size_t corner = 2; corner < face.corner_count; ++corner) {
            const Arm a = arm(0), b = arm(corner - 1), c = arm(corner);
            const Mass mass = density * dot(a, cross(b, c)) / 6;
            moments.mass += mass;
            first_moment += (a + b + c) * (mass / 4);
            const Mass share = mass / 20;
            for (const Arm& term : {a, b, c, a + b + c}) add_point_mass(moments.spread, term, share);
        }
    }
    const Arm centre = first_moment / moments.mass;
    add_point_mass(moments.spread, centre, -moments.mass);
    moments.centre = hull.centre + to<Length>(centre);
    return moments;
}

}  // namespace

MassMoments MassMoments::with_mass(Mass total) const {
    const Number scale = total / mass;
    return {total, centre, {spread[0] * scale, spread[1] * scale, spread[2] * scale}};
}

MassMoments& MassMoments::operator+=(const MassMoments& other) {
    const Arm gap = wide(other.centre - centre);
    const Number share = other.mass / (mass + other.mass);
    for (int row = 0; row < 3; ++row) spread[row] += other.spread[row];
    add_point_mass(spread, gap, mass * share);
    centre += to<Length>(gap * share);
    mass += other.mass;
    return *this;
}

MassMoments moments_of(const ConvexView& convex, Density density) {
    if (convex.is_cylinder()) return round_moments(*convex.capsule, density, {});
    return convex.is_hull() ? hull_moments(convex, density) : round_moments(convex, density, density);
}

MassMoments moments_of(const Shape& shape, Density density) {
    MassMoments sum;
    if (shape.is_mesh()) return sum;
    shape.for_each_piece([&](const ConvexView& piece, PartIndex, std::uint32_t) { sum += moments_of(piece, density); });
    return sum;
}

Volume volume_of(const Shape& shape) { return moments_of(shape, Density::of(1)).mass / Density::of(1); }

MassProperties properties_of(const MassMoments& moments) {
    const Spread& spread = moments.spread;
    const auto entry = [&](const Direction& u, const Direction& v) {
        return dot(Vec3<Inertia>{dot(spread[0], v), dot(spread[1], v), dot(spread[2], v)}, u);
    };
    const Inertia trace = spread[0].x + spread[1].y + spread[2].z;

    // Jacobi's method: each turn clears the coupling of two axes.
    constexpr int kMostTurns = 30;
    Quat axes;
    Basis basis;
    for (int turn = 0, settled = 0; turn < kMostTurns && settled < 3; ++turn) {
        const Direction u = basis[(turn + 1) % 3];
        const Direction v = basis[(turn + 2) % 3];
        const Inertia coupling = entry(u, v);
        if (abs(coupling) <= trace.times_power_of_two(-22)) {
            ++settled;
            continue;
        }
        settled = 0;
        const Number difference = (entry(u, u) - entry(v, v)) / trace;
        const Angle angle = arc_tangent(coupling * (difference < Number{} ? -2 : 2) / trace, abs(difference)) / 2;
        axes = normalised(rotation_about(basis[turn % 3], angle) * axes);
        basis = basis_of(axes);
    }
    return {moments.mass,
            moments.centre,
            {trace - entry(basis.x, basis.x), trace - entry(basis.y, basis.y), trace - entry(basis.z, basis.z)},
            axes};
}

MassProperties properties_of(const Shape& shape, Mass mass) {
    CRUMPLE_ASSERT(!shape.is_mesh());
    return properties_of(moments_of(shape, Density::of(1)).with_mass(mass));
}

}  // namespace crumple::sim
