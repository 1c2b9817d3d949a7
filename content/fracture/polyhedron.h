#pragma once

#include <span>
#include <vector>

#include "content/models/vec3d.h"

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

/// Points within this of a plane, in metres, are on it.
inline constexpr double kPlaneTolerance = 1e-9;

double area_of(const Polygon& polygon);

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
    /// The least distance between a face's plane and the corner farthest behind it.
    double thickness() const;

    /// Keeps what is behind the plane.
    void clip(const Plane& plane);
};

/// What is left of `solid` outside `hole`, as convex parts that do not overlap.
std::vector<Polyhedron> subtract(const Polyhedron& solid, const Polyhedron& hole);

/// The area over which two solids that do not overlap lie against each other, with a gap of at most `tolerance`.
double shared_area(const Polyhedron& a, const Polyhedron& b, double tolerance);

/// Whether the boxes overlap, or come within `margin` of each other on every axis.
bool are_near(const Bounds3d& a, const Bounds3d& b, double margin);

}  // namespace crumple::content
