#include "sim/collision/cylinder.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// Along a normal that leans by s towards an end, a capsule reaches r s^2 / 2 further than its cylinder.
constexpr Ratio kLeastLean = 0.03_ratio;

// The part of a vector that is at right angles to an axis.
template <class T>
Vec3<T> across(const Direction& axis, const Vec3<T>& vector) {
    return vector - along(axis, dot(vector, axis));
}

// Exact, for a sphere's centre or a ray's point.
Separation separate_point(const ConvexView& cylinder, const Offset& point) {
    const Segment axis = segment_of(*cylinder.capsule, 0);
    const Offset from_middle = point - axis.at(axis.length / 2);
    const Length height = dot(from_middle, axis.direction);
    const Direction end = height < Length{} ? -axis.direction : axis.direction;
    Polar<Length> radial = polar(across(axis.direction, from_middle));
    if (radial.length < Length{16}) radial.direction = perpendicular(axis.direction);
    const Length past_side = radial.length - cylinder.capsule->radius;
    const Length past_end = abs(height) - axis.length / 2;
    Separation result{past_side > past_end ? Axis{past_side, radial.direction} : Axis{past_end, end},
                      Separation::Kind::kPoints};
    if (std::min(past_side, past_end) > Length{16}) {
        const Polar<Length> from_rim = polar(along(radial.direction, past_side) + along(end, past_end));
        static_cast<Axis&>(result) = {from_rim.length, from_rim.direction};
    }
    result.point_a = point - along(result.normal, result.distance);
    return result;
}

Length gap_along(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, const Direction& normal) {
    return dot(b_in_a.origin, normal) - b.extent(unrotate(b_in_a.basis, -normal)) - a.extent(normal);
}

}  // namespace

Separation separate_cylinder(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach) {
    if (b.vertices.size() == 1) {
        Separation result = separate_point(a, b_in_a.apply(b.vertices[0]));
        result.distance -= b.radius;
        result.face = Separation::kNoFace;
        return result;
    }
    const auto is_on_side = [](const ConvexView& cylinder, const Direction& normal) {
        return abs(dot(cylinder.capsule->axes_of(0).direction, normal)) <= kLeastLean;
    };
    Separation best;
    for (const int sides : {3, 2, 1, 0}) {
        const bool side_of_a = (sides & 1) != 0;
        const bool side_of_b = (sides & 2) != 0;
        if ((side_of_a && !a.is_cylinder()) || (side_of_b && !b.is_cylinder())) continue;
        const ConvexView& form_a = side_of_a ? *a.capsule : a;
        const ConvexView& form_b = side_of_b ? *b.capsule : b;
        Separation found;
        if (form_a.is_hull() || !form_b.is_hull()) {
            found = separate_polytopes(form_a, form_b, b_in_a, reach);
        } else {
            const Direction normal = separate_polytopes(form_b, form_a, inverse(b_in_a), reach).normal;
            found = {{{}, -rotate(b_in_a.basis, normal)}, Separation::Kind::kPoints};
        }
        found.side_of_a = side_of_a;
        found.side_of_b = side_of_b;
        found.distance = gap_along(a, b, b_in_a, found.normal);
        if (found.distance > reach) return found;
        if ((side_of_a && !is_on_side(a, found.normal)) ||
            (side_of_b && !is_on_side(b, unrotate(b_in_a.basis, found.normal))))
            continue;
        // A thin disc that overlaps by its side may have a much shorter way out by an end.
        if (found.distance >= -0.002_m && sides != 0) return found;
        if (found.distance > best.distance + 0.001_m) best = found;
    }
    return best;
}

InlineVector<Offset, 8> lowest_points(const ConvexView& cylinder, const Direction& up) {
    const Segment axis = segment_of(*cylinder.capsule, 0);
    const Length radius = cylinder.capsule->radius;
    const Ratio uprightness = dot(axis.direction, up);
    Polar<Ratio> down = polar(across(axis.direction, -up));
    // Standing level, it has no lowest side, and rounding must not turn its points about.
    if (down.length < 0.002_ratio) down.direction = perpendicular(axis.direction);
    InlineVector<Offset, 8> points;
    if (abs(uprightness) < 0.9_ratio) {
        for (const Offset& end : cylinder.capsule->vertices) points.push_back(end + along(down.direction, radius));
        return points;
    }
    const Offset& centre = cylinder.capsule->vertices[uprightness > Ratio{} ? 0 : 1];
    const Offset u = along(down.direction, radius);
    const Offset v = cross(u, axis.direction);
    constexpr Ratio kHalfRoot = 0.70710678_ratio;
    for (const Offset& spoke :
         {u, (u + v) * kHalfRoot, v, (v - u) * kHalfRoot, -u, -(u + v) * kHalfRoot, -v, (u - v) * kHalfRoot})
        points.push_back(centre + spoke);
    return points;
}

}  // namespace crumple::sim
