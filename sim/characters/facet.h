// A triangle against an upright figure, in the cases that a few dot products settle. On a level that is nearly all.
#pragma once

#include <array>
#include <optional>

#include "sim/collision/separation.h"
#include "sim/collision/triangle.h"

namespace crumple::sim {

/// An upright capsule's axis, from the centre of its lower end.
struct Spine {
    Offset low;
    Length length;
    Length radius;
};

class Facet {
public:
    /// `to_body` leads from the frame of the questions to the triangle's.
    Facet(const Triangle& triangle, const Transform& to_body);

    /// The one that faces up.
    const Plane& face() const { return face_; }
    /// Whether a point is straight over or under it, along its normal.
    bool is_abreast(const Offset& point) const;
    /// True only if the two are at most `tolerance` into each other. It takes no root.
    bool is_surely_clear(const Spine& spine, Length tolerance) const;
    /// The exact gap, or else a plane that parts the two by over `enough`. Nothing if it takes a search.
    std::optional<Axis> gap(const Spine& spine, Length enough) const;

private:
    Plane face_;
    /// Square to the face, and facing out.
    std::array<Plane, 3> sides_;
};

}  // namespace crumple::sim
