#include "sim/collision/convex.h"

#include <string>

#include "crumple/error.h"
#include "sim/collision/hull_builder.h"
#include "sim/math/hash.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

void require_length(Length value, Length least, const char* what) {
    if (value < least || value > limits::kMaxStaticSize) throw InputError(std::string(what) + " from 1 mm to 4,096 m");
}

Polytope hull_core(const HullDef& hull) {
    if (hull.points.size() < 4) throw InputError("a hull needs at least 4 points");
    if (hull.points.size() > limits::kHullPoints) throw InputError("a hull may have at most 1,000,000 points");
    for (const Offset& point : hull.points) require_near_origin(point);
    require_shape_size(bounds_of(hull.points));
    std::optional<Polytope> core = build_hull(hull.points);
    if (!core) throw InputError("the hull is flat: its points must span at least 1 mm in every direction");
    return std::move(*core);
}

Polytope box_core(const BoxDef& box) {
    for (int axis = 0; axis < 3; ++axis) require_length(box.size[axis], limits::kMinThickness, "a box's sides must be");
    return build_box(box.size / 2);
}

Polytope round_core(Length radius, Length length) {
    require_length(radius, limits::kMinThickness, "a radius must be");
    if (length == Length{}) return {.vertices = {Offset{}}};
    require_length(length, Length{1}, "a capsule's length must be 0, or");
    const Offset end = along(kAxisY, length / 2);
    return {.vertices = {-end, end}, .edges = {{.direction = kAxisY, .from = 0, .until = 1}}};
}

void place(Polytope& core, const Transform& placement) {
    const auto turn = [&](Direction& direction) { direction = rotate(placement.basis, direction); };
    for (Offset& vertex : core.vertices) vertex = placement.apply(vertex);
    require_shape_size(bounds_of(core.vertices));
    for (HullFace& face : core.faces) {
        turn(face.normal);
        face.offset += dot(placement.origin, face.normal);
    }
    for (HullCorner& corner : core.corners) turn(corner.outward);
    for (HullEdge& edge : core.edges) {
        turn(edge.direction);
        turn(edge.into_left);
        turn(edge.into_right);
    }
}

}  // namespace

Convex::Convex(Polytope core, Length radius)
    : core_(std::move(core)),
      view_{core_.vertices, core_.faces, core_.corners, core_.edges, radius},
      bounds_(bounds_of(core_.vertices).inflated(radius)),
      hash_(hash_of(core_.vertices, radius)) {
    for (const Offset& vertex : core_.vertices) view_.centre += vertex;
    view_.centre = view_.centre / static_cast<int>(core_.vertices.size());
    view_.inner_radius = view_.is_hull() ? limits::kMaxStaticSize : radius;
    for (const HullFace& face : core_.faces) {
        view_.inner_radius = std::clamp(-face.height_of(view_.centre), Length{1}, view_.inner_radius);
    }
}

SharedConvex make_convex(const ConvexDef& def, const Transform& placement) {
    require_near_origin(placement.origin);
    Length radius;
    Polytope core =
        std::visit(Overloaded{
                       [&](const SphereDef& sphere) { return round_core(radius = sphere.radius, {}); },
                       [&](const CapsuleDef& capsule) { return round_core(radius = capsule.radius, capsule.length); },
                       [](const BoxDef& box) { return box_core(box); },
                       [](const HullDef& hull) { return hull_core(hull); },
                   },
                   def);
    place(core, placement);
    auto convex = std::make_shared<const Convex>(std::move(core), radius);
    require_shape_size(convex->bounds());
    return convex;
}

SharedConvex try_make_hull(std::span<const Offset> points, Length slack) {
    std::optional<Polytope> core = build_hull(points, slack);
    return core ? std::make_shared<const Convex>(std::move(*core), Length{}) : nullptr;
}

void require_near_origin(const Offset& point) {
    constexpr Aabb kReach = Aabb{}.inflated(limits::kMaxStaticSize);
    if (!kReach.contains({point, point})) throw InputError("a shape may reach at most 4,096 m from its origin");
}

void require_shape_size(const Aabb& bounds) {
    require_near_origin(bounds.low);
    require_near_origin(bounds.high);
    if (largest_component(bounds.size()) > limits::kMaxStaticSize) {
        throw InputError("a shape may be at most 4,096 m across");
    }
}

Aabb bounds_of(std::span<const Offset> points) {
    Aabb bounds{points.front(), points.front()};
    for (const Offset& point : points) bounds = bounds.including(point);
    return bounds;
}

}  // namespace crumple::sim
