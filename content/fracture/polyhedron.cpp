#include "content/fracture/polyhedron.h"

#include <algorithm>
#include <utility>

namespace crumple::content {
namespace {

// The lowest and highest of a solid's corners over a plane.
std::pair<double, double> span_over(const Polyhedron& solid, const Plane& plane) {
    double low = Bounds3d::kFar;
    double high = -Bounds3d::kFar;
    for (const Polyhedron::Face& face : solid.faces) {
        for (const Vec3d corner : face.corners) {
            const double height = plane.height_of(corner);
            low = std::min(low, height);
            high = std::max(high, height);
        }
    }
    return {low, high};
}

// Most planes miss most polygons.
void cut_back(Polygon& polygon, const Plane& plane) {
    const auto is_beyond = [&](Vec3d corner) { return !(plane.height_of(corner) <= kPlaneTolerance); };
    if (polygon.size() < 3 || std::ranges::any_of(polygon, is_beyond)) polygon = clipped(polygon, plane);
}

// A square in the plane that reaches well past the box.
Polygon square_in(const Plane& plane, const Bounds3d& bounds) {
    const Vec3d centre = bounds.centre() - plane.normal * plane.height_of(bounds.centre());
    const Vec3d other = std::abs(plane.normal.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
    const Vec3d right = normalised(cross(other, plane.normal)) * length(bounds.size());
    const Vec3d up = cross(plane.normal, right);
    return {centre - right - up, centre + right - up, centre + right + up, centre - right + up};
}

}  // namespace

double area_of(const Polygon& polygon) {
    Vec3d sum;
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        sum = sum + cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
    }
    return length(sum) / 2;
}

double area_of(std::span<const Triangle3d> triangles) {
    double sum = 0;
    for (const Triangle3d& triangle : triangles) sum += length(area_vector(triangle));
    return sum;
}

Bounds3d bounds_of(std::span<const Vec3d> points) {
    Bounds3d bounds;
    for (const Vec3d point : points) bounds.add(point);
    return bounds;
}

std::array<int, 3> axes_by_size(Vec3d size) {
    std::array<int, 3> axes{2, 0, 1};
    std::ranges::stable_sort(axes, {}, [&](int axis) { return size[axis]; });
    return axes;
}

Affine3d frame_of(const Plane& plane) {
    const Vec3d upright = std::abs(plane.normal.y) < 0.9 ? Vec3d{0, 1, 0} : Vec3d{0, 0, -1};
    const Vec3d right = normalised(cross(upright, plane.normal));
    return {right, cross(plane.normal, right), plane.normal, plane.normal * plane.offset};
}

Polygon clipped(const Polygon& polygon, const Plane& plane) {
    Polygon kept;
    kept.reserve(polygon.size() + 1);
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3d from = polygon[i];
        const Vec3d until = polygon[(i + 1) % polygon.size()];
        const double start = plane.height_of(from);
        const double end = plane.height_of(until);
        if (start <= kPlaneTolerance) kept.push_back(from);
        if (std::min(start, end) < -kPlaneTolerance && std::max(start, end) > kPlaneTolerance) {
            kept.push_back(from + (until - from) * (start / (start - end)));
        }
    }
    if (kept.size() < 3) kept.clear();
    return kept;
}

Polyhedron Polyhedron::box(const Bounds3d& bounds) {
    constexpr std::array<Vec3d, 3> kAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const Vec3d half = bounds.size() / 2;
    Polyhedron box;
    for (int axis = 0; axis < 3; ++axis) {
        for (const double sign : {-1.0, 1.0}) {
            const Vec3d normal = kAxes[axis] * sign;
            const Vec3d centre = bounds.centre() + normal * half[axis];
            const Vec3d u = kAxes[(axis + 1) % 3] * (half[(axis + 1) % 3] * sign);
            const Vec3d v = kAxes[(axis + 2) % 3] * half[(axis + 2) % 3];
            box.faces.push_back(
                {{normal, dot(normal, centre)}, {centre - u - v, centre + u - v, centre + u + v, centre - u + v}});
        }
    }
    return box;
}

bool Polyhedron::contains(Vec3d point) const {
    return !empty() && std::ranges::all_of(faces, [&](const Face& face) { return face.plane.height_of(point) <= 0; });
}

double Polyhedron::volume() const {
    double sum = 0;
    for (const Face& face : faces) sum -= area_of(face.corners) * face.plane.height_of(faces[0].corners[0]);
    return sum / 3;
}

Bounds3d Polyhedron::bounds() const {
    Bounds3d result;
    for (const Face& face : faces) result.add(bounds_of(face.corners));
    return result;
}

std::vector<Vec3d> Polyhedron::corners() const {
    std::vector<Vec3d> all;
    for (const Face& face : faces) all.insert(all.end(), face.corners.begin(), face.corners.end());
    return all;
}

Polygon Polyhedron::section(const Plane& plane) const {
    Polygon inside = square_in(plane, bounds());
    for (const Face& face : faces) cut_back(inside, face.plane);
    return inside;
}

void Polyhedron::clip(const Plane& plane) {
    const auto [low, high] = span_over(*this, plane);
    if (high <= kPlaneTolerance) return;
    if (low >= -kPlaneTolerance) {
        faces.clear();
        return;
    }
    Polygon cap = section(plane);
    for (Face& face : faces) cut_back(face.corners, plane);
    faces.push_back({plane, std::move(cap)});
    std::erase_if(faces, [](const Face& face) { return face.corners.empty(); });
}

std::vector<Polyhedron> subtract(const Polyhedron& solid, const Polyhedron& hole) {
    if (!are_near(solid.bounds(), hole.bounds(), 0)) return {solid};
    std::vector<Polyhedron> parts;
    Polyhedron inside = solid;
    for (const Polyhedron::Face& face : hole.faces) {
        Polyhedron outside = inside;
        outside.clip(face.plane.flipped());
        inside.clip(face.plane);
        if (inside.empty()) return {solid};
        if (!outside.empty()) parts.push_back(std::move(outside));
    }
    return parts;
}

Polyhedron::Face shared_face(const Polyhedron& a, const Polyhedron& b, double tolerance) {
    constexpr double kOpposite = -0.9999;
    Polyhedron::Face largest;
    for (const Polyhedron::Face& face : a.faces) {
        for (const Polyhedron::Face& other : b.faces) {
            if (dot(face.plane.normal, other.plane.normal) > kOpposite) continue;
            if (std::abs(other.plane.height_of(face.corners[0])) > tolerance) continue;
            Polygon overlap = face.corners;
            for (std::size_t i = 0; i < other.corners.size(); ++i) {
                const Vec3d side = other.corners[(i + 1) % other.corners.size()] - other.corners[i];
                if (length(side) < 1e3 * kPlaneTolerance) continue;
                const Vec3d outward = normalised(cross(side, other.plane.normal));
                cut_back(overlap, {outward, dot(outward, other.corners[i])});
            }
            if (area_of(overlap) > area_of(largest.corners)) largest = {face.plane, std::move(overlap)};
        }
    }
    return largest;
}

bool are_near(const Bounds3d& a, const Bounds3d& b, double margin) {
    for (int axis = 0; axis < 3; ++axis) {
        if (a.min[axis] > b.max[axis] + margin || b.min[axis] > a.max[axis] + margin) return false;
    }
    return true;
}

double remoteness(const Bounds3d& a, const Bounds3d& b) {
    const Vec3d apart = a.centre() - b.centre();
    const Vec3d reach = (a.size() + b.size()) / 2;
    const auto gap = [&](int axis) { return std::max(0.0, std::abs(apart[axis]) - reach[axis]); };
    return length(Vec3d{gap(0), gap(1), gap(2)}) + length(apart) / 8;
}

}  // namespace crumple::content
