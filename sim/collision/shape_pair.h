// What collide.h takes and gives.
#pragma once

#include "sim/collision/contact.h"
#include "sim/collision/shape.h"

namespace crumple::sim {

/// How one shape turns in the coming tick.
struct Spin {
    /// From its origin to the point that it turns about.
    Offset centre;
    /// As for rotation_by().
    Vec3<Angle> turn;
    /// From the centre to its furthest point. A ball has neither this nor a turn, since turning it changes nothing.
    Length radius;

    /// To first order, for a point that is measured from the shape's origin.
    Offset movement_of(const Offset& point) const {
        const Offset arm = point - centre;
        return {arm.z * turn.y - arm.y * turn.z, arm.x * turn.z - arm.z * turn.x, arm.y * turn.x - arm.x * turn.y};
    }
};

/// How far a small turn about the origin moves any point that is within `reach` on each axis. A pole that rolls moves
/// far less than one that topples.
inline Length swing_within(const Offset& reach, const Vec3<Ratio>& turn) {
    const auto across = [&](int u, int v) { return reach[u] * abs(turn[v]) + reach[v] * abs(turn[u]); };
    return length_bound(Offset{across(1, 2), across(2, 0), across(0, 1)});
}

/// Two shapes that are near each other. All vectors have the world's orientation.
struct ShapePair {
    const Shape& a;
    const Shape& b;
    Basis basis_a;
    Basis basis_b;
    /// From A's origin to B's.
    Offset offset;
    /// How far B's centre moves in the coming tick, relative to A's.
    Offset travel;
    /// Points that are this far apart count, on top of what the movement closes.
    Length margin;
    /// A path that only grazes a piece passes it, which costs a look along the path of each contact that closes.
    bool passes_grazes = false;
    /// Kept by the caller from one call to the next, or null.
    AxisHints* hints = nullptr;
    Spin spin_a;
    Spin spin_b;
    /// From A to B: the side from which they have been touching, or zero. A mesh has no inside to tell it.
    Direction last_side;

    ShapePair exchanged() const {
        return {b, a, basis_b, basis_a, -offset, -travel, margin, passes_grazes, hints, spin_b, spin_a, -last_side};
    }
};

struct PatchPoint {
    /// From each shape's origin. For a meeting later in the tick, each is where it will be on its own shape.
    Offset on_a;
    Offset on_b;
    /// What B must travel along the normal until they touch.
    Length separation;
};

/// Contact with one normal, between two pieces or, once merged, between two parts.
struct ContactPatch {
    /// What is known of whether a seam gave the normal.
    enum class Seam : std::uint8_t {
        kPossible,
        /// It is from a triangle's face or a gentle fold, so it is real unless all of that is buried.
        kOnlyIfBuried,
    };

    /// From A to B.
    Direction normal;
    PartIndex part_a = 0;
    PartIndex part_b = 0;
    std::uint32_t piece_a = 0;
    std::uint32_t piece_b = 0;
    /// Its ShapePair's place among those that were collided together.
    std::uint32_t pair = 0;
    Contact::Feature feature = Contact::Feature::kPoints;
    Seam seam = Seam::kPossible;
    /// It is of the shapes as they will have turned later in the tick.
    bool is_later = false;
    InlineVector<PatchPoint, kMaxContactPoints> points;

    /// Of its deepest point.
    Length separation() const {
        Length least = kMaxOffset;
        for (const PatchPoint& point : points) least = std::min(least, point.separation);
        return least;
    }
    void exchange_sides();
};

/// Normals that agree this well, which is within 1.8 degrees, count as one.
inline constexpr Ratio kSameNormal = 0.9995_ratio;

}  // namespace crumple::sim
