#include "sim/collision/convex.h"

#include <string>

#include "sim/collision/boxes.h"
#include "sim/collision/hull_builder.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

Polytope hull_core(const HullDef& hull) {
    if (hull.points.size() < 4) refuse_input("a hull needs at least 4 points");
    if (hull.points.size() > limits::kHullPoints) refuse_input("a hull may have at most 1,000,000 points");
    for (const Offset& point : hull.points) require_near_origin(point);
    require_shape_size(bounds_of(hull.points));
    std::optional<Polytope> core = build_hull(hull.points);
    if (!core) refuse_input("the hull is flat: its points must span at least 1 mm in every direction");
    return std::move(*core);
}

Polytope box_core(const BoxDef& box) {
    for (int axis = 0; axis < 3; ++axis)
        require_within(box.size[axis], limits::kMinThickness, limits::kMaxStaticSize,
                       "a box's sides must be from 1 mm to 4,096 m");
    return build_box(box.size / 2);
}

Polytope round_core(Length radius, Length length) {
    require_within(radius, limits::kMinThickness, limits::kMaxStaticSize, "a radius must be from 1 mm to 4,096 m");
    if (length == Length{}) return {.vertices = {Offset{}}};
    require_within(length, Length{1}, limits::kMaxStaticSize, "a capsule's length must be 0, or from 1 mm to 4,096 m");
    const Offset end = along(kAxisY, length / 2);
    return {.vertices = {-end, end}, .edges = {{.from = 0, .until = 1}}, .axes = {{.direction = kAxisY}}};
}

Polytope prism_core(const CylinderDef& cylinder) {
    require_within(cylinder.radius, limits::kMinThickness, limits::kMaxStaticSize / 2,
                   "a cylinder's radius must be from 1 mm to 2,048 m");
    require_within(cylinder.length, limits::kMinThickness, limits::kMaxStaticSize,
                   "a cylinder's length must be from 1 mm to 4,096 m");
    return build_prism(cylinder.radius, cylinder.length);
}

void place(Polytope& core, const Transform& placement) {
    core.find_directions();
    const auto turn = [&](Direction& direction) { direction = rotate(placement.basis, direction); };
    for (Offset& vertex : core.vertices) vertex = placement.apply(vertex);
    require_shape_size(bounds_of(core.vertices));
    for (HullFace& face : core.faces) {
        turn(face.normal);
        face.offset += dot(placement.origin, face.normal);
    }
    for (Direction& outward : core.outwards) turn(outward);
    for (EdgeAxes& edge : core.axes) {
        turn(edge.direction);
        turn(edge.into_left);
        turn(edge.into_right);
    }
}

Polytope with_directions(Polytope core) {
    core.find_directions();
    return core;
}

}  // namespace

Length ConvexView::extent(const Direction& direction) const {
    Length furthest = -kMaxOffset * 2;
    for (const Offset& vertex : is_cylinder() ? capsule->vertices : vertices)
        furthest = std::max(furthest, dot(vertex, direction));
    if (!is_cylinder()) return furthest + radius;
    return furthest + capsule->radius * length(cross(capsule->axes_of(0).direction, direction));
}

EdgeAxes ConvexView::find_axes(std::size_t edge) const {
    const auto [from, until, left, right] = edges[edge];
    CRUMPLE_ASSERT(from != until && left != right);
    CRUMPLE_ASSERT(std::max(from, until) < vertices.size() && std::max(left, right) < faces.size());
    const Direction direction = direction_of(vertices[until] - vertices[from]);
    return {direction, cross(faces[left].normal, direction), cross(direction, faces[right].normal)};
}

Direction ConvexView::find_outward(const HullFace& face, std::size_t corner) const {
    const std::span<const HullCorner> ring = corners_of(face);
    const std::size_t next = corner + 1 == ring.size() ? 0 : corner + 1;
    return cross(direction_of(vertices[ring[next].vertex] - vertices[ring[corner].vertex]), face.normal);
}

void Polytope::find_directions() {
    if (axes.size() == edges.size()) return;
    const ConvexView hull{vertices, faces, corners, edges};
    axes.reserve(edges.size());
    for (std::size_t edge = 0; edge < edges.size(); ++edge) axes.push_back(hull.axes_of(edge));
    outwards.reserve(corners.size());
    for (const HullFace& face : faces) {
        for (std::size_t corner = 0; corner < face.corner_count; ++corner)
            outwards.push_back(hull.outward(face, corner));
    }
}

ConvexView Polytope::view(Length radius) const {
    CRUMPLE_ASSERT(!vertices.empty() && vertices.size() <= limits::kHullVertices);
    CRUMPLE_ASSERT(faces.empty() ? vertices.size() <= 2 : radius == Length{});
    ConvexView result{vertices, faces, corners, edges, radius};
    if (!axes.empty()) result.known_axes = axes.data();
    if (!outwards.empty()) result.known_outwards = outwards.data();
    for (const Offset& vertex : vertices) result.centre += vertex;
    result.centre = result.centre / static_cast<int>(vertices.size());
    result.inner_radius = result.is_hull() ? limits::kMaxStaticSize : radius;
    for (const HullFace& face : faces) {
        result.inner_radius = std::clamp(-face.height_of(result.centre), Length{1}, result.inner_radius);
    }
    return result;
}

Convex::Convex(Polytope core, Length radius)
    : core_(with_directions(std::move(core))),
      view_(core_.view(radius)),
      box_(find_box_form(view_)),
      bounds_(bounds_of(core_.vertices).inflated(radius)),
      hash_(hash_of(core_.vertices, radius)) {
    view_.box = box_.get();
}

Convex::Convex(const ConvexView& hull)
    : Convex({{hull.vertices.begin(), hull.vertices.end()},
              {hull.faces.begin(), hull.faces.end()},
              {hull.corners.begin(), hull.corners.end()},
              {hull.edges.begin(), hull.edges.end()}},
             Length{}) {}

Convex::Convex(Polytope prism, std::unique_ptr<const Convex> capsule) : Convex(std::move(prism), Length{}) {
    capsule_ = std::move(capsule);
    view_.capsule = &capsule_->view();
    for (int axis = 0; axis < 3; ++axis) {
        bounds_.low[axis] = std::min(bounds_.low[axis], -view_.extent(-Basis{}[axis]));
        bounds_.high[axis] = std::max(bounds_.high[axis], view_.extent(Basis{}[axis]));
    }
    hash_ = hash_of(hash_, capsule_->hash());
}

SharedConvex make_convex(const ConvexDef& def, const Transform& placement) {
    require_near_origin(placement.origin);
    const auto placed = [&](Polytope core) {
        place(core, placement);
        return core;
    };
    const auto make = [&](Polytope core, Length radius) {
        return std::make_shared<const Convex>(placed(std::move(core)), radius);
    };
    SharedConvex convex = std::visit(
        Overloaded{
            [&](const SphereDef& sphere) { return make(round_core(sphere.radius, {}), sphere.radius); },
            [&](const CapsuleDef& capsule) { return make(round_core(capsule.radius, capsule.length), capsule.radius); },
            [&](const BoxDef& box) { return make(box_core(box), {}); },
            [&](const HullDef& hull) { return make(hull_core(hull), {}); },
            [&](const CylinderDef& cylinder) {
                Polytope prism = placed(prism_core(cylinder));
                Polytope axis = placed(round_core(cylinder.radius, cylinder.length));
                return std::make_shared<const Convex>(std::move(prism),
                                                      std::make_unique<const Convex>(std::move(axis), cylinder.radius));
            },
        },
        def);
    require_shape_size(convex->bounds());
    return convex;
}

SharedConvex try_make_hull(std::span<const Offset> points, Length slack) {
    std::optional<Polytope> core = build_hull(points, slack);
    return core ? std::make_shared<const Convex>(std::move(*core), Length{}) : nullptr;
}

void require_near_origin(const Offset& point) {
    constexpr Aabb kReach = Aabb{}.inflated(limits::kMaxStaticSize);
    if (!kReach.contains({point, point})) refuse_input("a shape may reach at most 4,096 m from its origin");
}

void require_shape_size(const Aabb& bounds) {
    require_near_origin(bounds.low);
    require_near_origin(bounds.high);
    if (largest_component(bounds.size()) > limits::kMaxStaticSize) {
        refuse_input("a shape may be at most 4,096 m across");
    }
}

Aabb bounds_of(std::span<const Offset> points) {
    CRUMPLE_ASSERT(!points.empty());
    Aabb bounds{points.front(), points.front()};
    for (const Offset& point : points) bounds = bounds.including(point);
    return bounds;
}

}  // namespace crumple::sim
