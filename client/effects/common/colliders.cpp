#include "client/effects/common/colliders.h"

#include <algorithm>

namespace crumple::client {
namespace {

/// From the segment to the point.
glm::vec3 away_from_segment(glm::vec3 from, glm::vec3 to, glm::vec3 point) {
    const glm::vec3 along = to - from;
    return point - from - along * std::clamp(dot(point - from, along) / (dot(along, along) + 1e-12F), 0.0F, 1.0F);
}

Nearest nearest_on_hull(std::span<const Plane> planes, glm::vec3 point) {
    const Plane* nearest = planes.data();
    float distance = std::numeric_limits<float>::lowest();
    for (const Plane& plane : planes) {
        const float height = dot(plane.normal, point) - plane.offset;
        nearest = height > distance ? &plane : nearest;
        distance = std::max(distance, height);
    }
    return {nearest->normal, distance};
}

Nearest nearest_on_triangle(const std::array<glm::vec3, 3>& corners, glm::vec3 point) {
    const glm::vec3 normal = direction_of(cross(corners[1] - corners[0], corners[2] - corners[0]));
    glm::vec3 away = normal * dot(point - corners[0], normal);
    float least = std::numeric_limits<float>::max();
    for (std::size_t side = 0; side < 3; ++side) {
        const glm::vec3 from = corners[side];
        const glm::vec3 to = corners[(side + 1) % 3];
        if (dot(cross(to - from, normal), point - from) <= 0) continue;
        if (const glm::vec3 off_side = away_from_segment(from, to, point); dot(off_side, off_side) < least) {
            least = dot(off_side, off_side);
            away = off_side;
        }
    }
    return {direction_of(away, normal), length(away)};
}

// What is further below the ground than this is in a cave, and has not just sunk in.
constexpr float kCrust = 0.5F;

Nearest nearest_on_ground(const Ground& ground, const ColliderBody& body, glm::vec3 point) {
    constexpr float kFar = 1000;
    const glm::vec3 local = conjugate(body.rotation) * (point - body.position);
    const std::optional<Plane> plane = ground.plane_under(local);
    if (!plane) return {kUp, kFar};
    const glm::vec3 normal = body.rotation * plane->normal;
    const float height = dot(plane->normal, local) - plane->offset;
    return height > -kCrust ? Nearest{normal, height} : Nearest{-normal, -height - kCrust};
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
    for (glm::vec3& point : shape.points) point = body.rotation * point + body.position;
    shapes_.push_back(shape);
}

void Colliders::add_capsule(const ColliderBody& body, glm::vec3 from, glm::vec3 to, float radius) {
    add({.kind = Shape::Kind::kCapsule, .body = body, .points = {from, to, to}, .radius = radius},
        Box{min(from, to), max(from, to)}.inflated(radius));
}

void Colliders::add_hull(const ColliderBody& body, std::span<const Plane> planes, const Box& bounds) {
    const std::size_t first = planes_.size();
    if (planes.empty() || first + planes.size() > kMaxPlanes) return;
    for (const Plane& plane : planes) {
        const glm::vec3 normal = body.rotation * plane.normal;
        planes_.push_back({normal, plane.offset + dot(normal, body.position)});
    }
    add({.kind = Shape::Kind::kHull, .body = body, .planes = std::span(planes_).subspan(first)}, bounds);
}

void Colliders::add_box(const ColliderBody& body, const Box& box) {
    const std::array<Plane, 6> planes{{{kLeft, box.high.x},
                                       {kUp, box.high.y},
                                       {kForward, box.high.z},
                                       {-kLeft, -box.low.x},
                                       {-kUp, -box.low.y},
                                       {-kForward, -box.low.z}}};
    add_hull(body, planes, box);
}

void Colliders::add_triangle(const ColliderBody& body, const std::array<glm::vec3, 3>& corners) {
    Box bounds;
    for (const glm::vec3 corner : corners) bounds.include(corner);
    add({.kind = Shape::Kind::kTriangle, .body = body, .points = corners}, bounds);
}

void Colliders::add_ground(const ColliderBody& body, const Ground& ground, const Box& bounds) {
    add({.kind = Shape::Kind::kGround, .body = body, .ground = &ground}, bounds.inflated(kCrust));
}

Nearest nearest_surface(const Colliders::Shape& shape, glm::vec3 point) {
    if (shape.kind == Colliders::Shape::Kind::kGround) return nearest_on_ground(*shape.ground, shape.body, point);
    // A dented shape is the undented one, seen through the dents.
    if (const ColliderBody& body = shape.body; body.dents != nullptr) {
        const glm::vec3 rest = body.dents->rest_of(conjugate(body.rotation) * (point - body.position));
        point = body.rotation * rest + body.position;
    }
    if (shape.kind == Colliders::Shape::Kind::kHull) return nearest_on_hull(shape.planes, point);
    if (shape.kind == Colliders::Shape::Kind::kTriangle) return nearest_on_triangle(shape.points, point);
    const glm::vec3 away = away_from_segment(shape.points[0], shape.points[1], point);
    return {direction_of(away), length(away) - shape.radius};
}

}  // namespace crumple::client
