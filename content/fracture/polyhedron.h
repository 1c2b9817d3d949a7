#pragma once

#include <span>
#include <vector>

#include "content/geometry/vec3d.h"

namespace crumple::content {

/// What is behind it is inside.
struct Plane {
    /// Of unit length.
    Vec3d normal;
    double offset = 0;

    double height_of(Vec3d point) const { return dot(normal, point) - offset; }
    Plane flipped() const { return {-normal, -offset}; }
};

/// Convex, and anticlockwise seen from outside.
using Polygon = std::vector<Vec3d>;
using Triangle3d = std::array<Vec3d, 3>;

/// Of unit length, and along nothing that people model.
inline constexpr Vec3d kSkewDirection{12.0 / 29, 16.0 / 29, 21.0 / 29};

/// Points within this of a plane, in metres, are on it.
inline constexpr double kPlaneTolerance = 1e-9;

double area_of(const Polygon& polygon);
double area_of(std::span<const Triangle3d> triangles);
/// Along its normal.
inline Vec3d area_vector(const Triangle3d& corners) {
    return cross(corners[1] - corners[0], corners[2] - corners[0]) / 2;
}

Bounds3d bounds_of(std::span<const Vec3d> points);

/// From the thinnest to the longest.
std::array<int, 3> axes_by_size(Vec3d size);

/// X and Y are in the plane, and Z is its normal. X is level unless the plane nearly is.
Affine3d frame_of(const Plane& plane);

/// The part behind the plane, which is empty if it has no area.
Polygon clipped(const Polygon& polygon, const Plane& plane);

/// A convex solid, or nothing.
struct Polyhedron {
    struct Face {
        Plane plane;
        Polygon corners;
    };
    std::vector<Face> faces;

    static Polyhedron box(const Bounds3d& bounds);

    bool empty() const { return faces.empty(); }
    bool contains(Vec3d point) const;
    double volume() const;
    Bounds3d bounds() const;
    /// Each is listed once for every face that it is on.
    std::vector<Vec3d> corners() const;
    /// Where a plane passes through it, facing as the plane does.
    Polygon section(const Plane& plane) const;

    /// Keeps what is behind the plane.
    void clip(const Plane& plane);
};

/// What is left of `solid` outside `hole`, as convex parts that do not overlap.
std::vector<Polyhedron> subtract(const Polyhedron& solid, const Polyhedron& hole);

/// Where two solids that do not overlap lie against each other, with a gap of at most `tolerance`: part of a face of
/// the first. It has no corners if they do not.
Polyhedron::Face shared_face(const Polyhedron& a, const Polyhedron& b, double tolerance);

/// Whether the boxes overlap, or come within `margin` of each other on every axis.
bool are_near(const Bounds3d& a, const Bounds3d& b, double margin);

/// For choosing the nearest of several boxes: the gap between two, and a little for the way between their centres.
double remoteness(const Bounds3d& a, const Bounds3d& b);

}  // namespace crumple::content
