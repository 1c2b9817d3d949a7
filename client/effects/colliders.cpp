#include "client/effects/colliders.h"

#include <algorithm>

namespace crumple::client {
namespace {

/// From the segment to the point.
Float4 away_from_segment(Float4 from, Float4 to, Float4 point) {
    const Float4 along = to - from;
    return point - from - along * std::clamp(dot(point - from, along) / (dot(along, along) + 1e-12F), 0.0F, 1.0F);
}

Nearest nearest_on_hull(std::span<const Float4> planes, Float4 point) {
    Nearest nearest{.distance = std::numeric_limits<float>::lowest()};
    for (const Float4 plane : planes) {
        if (const float height = dot(plane, point) - plane[3]; height > nearest.distance) nearest = {plane, height};
    }
    nearest.normal[3] = 0;
    return nearest;
}

Nearest nearest_on_triangle(const std::array<Float4, 3>& corners, Float4 point) {
    const Float4 normal = direction_of(cross(corners[1] - corners[0], corners[2] - corners[0]));
    Float4 away = normal * dot(point - corners[0], normal);
    float least = std::numeric_limits<float>::max();
    for (std::size_t side = 0; side < 3; ++side) {
        const Float4 from = corners[side];
        const Float4 to = corners[(side + 1) % 3];
        if (dot(cross(to - from, normal), point - from) <= 0) continue;
        if (const Float4 off_side = away_from_segment(from, to, point); dot(off_side, off_side) < least) {
            least = dot(off_side, off_side);
            away = off_side;
        }
    }
    return {direction_of(away, normal), length(away)};
}

}  // namespace

Colliders::Colliders() {
    shapes_.reserve(kMaxShapes);
    planes_.reserve(kMaxPlanes);
}

void Colliders::clear() {
    shapes_.clear();
    planes_.clear();
}

void Colliders::add(Shape shape, const Box& bounds) {
    if (is_full()) return;
    const ColliderBody& body = shape.body;
    shape.bounds = bounds.inflated(body.dents != nullptr ? body.dents->depth : 0).placed(body.rotation, body.position);
    for (Float4& point : shape.points) point = rotated(point, body.rotation) + body.position;
    shapes_.push_back(shape);
}

void Colliders::add_capsule(const ColliderBody& body, Float4 from, Float4 to, float radius) {
    add({.kind = Shape::Kind::kCapsule, .body = body, .points = {from, to, to}, .radius = radius},
        Box{lowest(from, to), highest(from, to)}.inflated(radius));
}

void Colliders::add_hull(const ColliderBody& body, std::span<const Float4> planes, const Box& bounds) {
    const std::size_t first = planes_.size();
    if (planes.empty() || first + planes.size() > kMaxPlanes) return;
    for (const Float4 plane : planes) {
        Float4 placed = rotated(plane, body.rotation);
        placed[3] = plane[3] + dot(placed, body.position);
        planes_.push_back(placed);
    }
    add({.kind = Shape::Kind::kHull, .body = body, .planes = std::span(planes_).subspan(first)}, bounds);
}

void Colliders::add_box(const ColliderBody& body, const Box& box) {
    std::array<Float4, 6> planes = {};
    for (int axis = 0; axis < 3; ++axis) {
        planes[axis][axis] = 1;
        planes[axis][3] = box.high[axis];
        planes[axis + 3][axis] = -1;
        planes[axis + 3][3] = -box.low[axis];
    }
    add_hull(body, planes, box);
}

void Colliders::add_triangle(const ColliderBody& body, const std::array<Float4, 3>& corners) {
    Box bounds;
    for (const Float4 corner : corners) bounds.include(corner);
    add({.kind = Shape::Kind::kTriangle, .body = body, .points = corners}, bounds);
}

Nearest nearest_surface(const Colliders::Shape& shape, Float4 point) {
    // A dented shape is the undented one, seen through the dents.
    if (const ColliderBody& body = shape.body; body.dents != nullptr) {
        const Float4 rest = body.dents->rest_of(unrotated(point - body.position, body.rotation));
        point = rotated(rest, body.rotation) + body.position;
    }
    if (shape.kind == Colliders::Shape::Kind::kHull) return nearest_on_hull(shape.planes, point);
    if (shape.kind == Colliders::Shape::Kind::kTriangle) return nearest_on_triangle(shape.points, point);
    const Float4 away = away_from_segment(shape.points[0], shape.points[1], point);
    return {direction_of(away), length(away) - shape.radius};
}

}  // namespace crumple::client
