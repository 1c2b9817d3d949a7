#include "sim/collision/triangle.h"

namespace crumple::sim {
namespace {

// A slope up to this is rounding, in the model or in a normal.
constexpr Ratio kLevelSlope = 0.002_ratio;

}  // namespace

Triangle::Triangle(const std::array<Offset, 3>& corners, const Plane& plane, const std::array<Direction, 3>& sides)
    : vertices(corners),
      faces{HullFace{plane.normal, 0, 3, plane.offset}, HullFace{-plane.normal, 3, 3, -plane.offset}} {
    for (int side = 0; side < 3; ++side) {
        const Direction inward = cross(plane.normal, sides[side]);
        outwards[side] = outwards[5 - side] = -inward;
        axes[side] = {sides[side], inward, inward};
    }
}

Triangle::Fold Triangle::fold_of(const Rim& rim, int side, const Direction& up) const {
    const std::optional<Offset>& beyond = rim[side];
    if (!beyond) return Fold::kSharp;
    const Length drop = dot(vertices[side] - *beyond, up);
    const Length run = dot(*beyond - vertices[side], outwards[side]);
    if (drop <= std::max(run, Length{}) * (kLevelSlope / 4)) return Fold::kSeam;
    return drop * 3 < run ? Fold::kGentle : Fold::kSharp;
}

bool Triangle::rim_faces(const Rim& rim, const Direction& normal) const {
    const Direction& up = faces[dot(normal, faces[0].normal) >= Ratio{} ? 0 : 1].normal;
    const auto is_seam = [&](int side) { return fold_of(rim, side, up) == Fold::kSeam; };
    const auto rises_beyond = [&](int side, const Offset& from) {
        const std::optional<Offset>& beyond = rim[side];
        return beyond && dot(*beyond - from, normal) >
                             largest_component(cross(*beyond - from, axes[side].direction)) * kLevelSlope;
    };
    int corner = 0;
    for (int other = 1; other < 3; ++other) {
        if (dot(vertices[other] - vertices[corner], normal) > Length{}) corner = other;
    }
    const int before = (corner + 2) % 3;
    const auto tilt_of = [&](int side) { return abs(dot(axes[side].direction, normal)); };
    const int level_side = tilt_of(corner) <= tilt_of(before) ? corner : before;
    if (tilt_of(level_side) <= kLevelSlope) {
        // It touches along a side, and what lies beyond the side's ends does not matter.
        const std::optional<Offset>& beyond = rim[level_side];
        if (!beyond) return true;
        const Direction& direction = axes[level_side].direction;
        const Offset abreast = vertices[corner] + along(direction, dot(*beyond - vertices[corner], direction));
        return !is_seam(level_side) && !rises_beyond(level_side, abreast);
    }
    // A true peak has a side that is no seam, and the triangles there speak for it.
    return !(is_seam(corner) && is_seam(before)) && !rises_beyond(corner, vertices[corner]) &&
           !rises_beyond(before, vertices[corner]);
}

}  // namespace crumple::sim
