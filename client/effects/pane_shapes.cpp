#include "client/effects/pane_shapes.h"

#include <algorithm>

#include "client/math/from_fixed.h"

namespace crumple::client {
namespace {

using namespace sim::literals;
using Outline = std::vector<sim::Offset>;

Outline corners_of_face(const sim::ConvexView& convex, const sim::HullFace& face) {
    Outline outline;
    for (const sim::HullCorner& corner : convex.corners_of(face)) outline.push_back(convex.vertices[corner.vertex]);
    return outline;
}

Outline clipped(Outline outline, const sim::Aabb& box) {
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        const auto depth_of = [&](const sim::Offset& point) {
            return side % 2 == 0 ? point[axis] - box.low[axis] : box.high[axis] - point[axis];
        };
        Outline inside;
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const sim::Offset& next = outline[(i + 1) % outline.size()];
            const sim::Length here = depth_of(outline[i]);
            const sim::Length there = depth_of(next);
            if (here.raw >= 0) inside.push_back(outline[i]);
            if ((here.raw > 0 && there.raw < 0) || (here.raw < 0 && there.raw > 0)) {
                const sim::Number share = wide(here) / wide(here - there);
                inside.push_back(outline[i] + sim::to<sim::Length>(wide(next - outline[i]) * share));
            }
        }
        outline = std::move(inside);
    }
    return outline;
}

/// Replaces `best` with this outline, if it is larger and can be a pane. Returns whether it did.
bool keep_larger(std::optional<FoundPane>& best, const Outline& outline, const sim::Direction& normal) {
    constexpr std::int64_t kSmallest = kPaneUnitsPerMetre / 50;
    if (outline.size() < 3 || outline.size() > PaneShape::kMaxSides) return false;
    const sim::Aabb bounds = sim::bounds_of(outline);
    if (largest_component(bounds.size()) > 64_m) return false;
    const sim::Direction x_axis = sim::perpendicular(normal);
    FoundPane pane{.origin = bounds.centre(), .axes = {x_axis, cross(normal, x_axis), normal}};
    pane.origin += along(normal, dot(outline[0] - pane.origin, normal));
    for (const sim::Offset& point : outline) {
        pane.shape.outline.push_back({pane.flatten(point), static_cast<int>(pane.shape.outline.size())});
    }
    if (area_of(pane.shape.outline) <= (best ? area_of(best->shape.outline) : kSmallest * kSmallest)) return false;
    pane.shape.origin = vec3_of(pane.origin);
    pane.shape.x_axis = vec3_of(pane.axes.x);
    pane.shape.y_axis = vec3_of(pane.axes.y);
    best = std::move(pane);
    return true;
}

}  // namespace

PanePoint FoundPane::flatten(const sim::Offset& point) const {
    constexpr std::int64_t kRawPerUnit = (std::int64_t{1} << sim::Length::kFractionBits) / kPaneUnitsPerMetre;
    return {dot(point - origin, axes.x).raw / kRawPerUnit, dot(point - origin, axes.y).raw / kRawPerUnit};
}

std::optional<FoundPane> pane_of_group(std::span<const sim::SharedConvex> convexes) {
    std::optional<FoundPane> best;
    sim::Length thickness;
    for (const sim::SharedConvex& convex : convexes) {
        const sim::ConvexView& view = convex->view();
        for (const sim::HullFace& face : view.faces) {
            if (!keep_larger(best, corners_of_face(view, face), face.normal)) continue;
            thickness = {};
            for (const sim::Offset& vertex : view.vertices) thickness = std::max(thickness, -face.height_of(vertex));
        }
    }
    if (!best) return best;
    best->origin -= along(best->axes.z, thickness / 2);
    best->shape.origin = vec3_of(best->origin);
    best->shape.thickness = float_of(thickness);
    return best;
}

std::optional<FoundPane> pane_of_window(const sim::Shape& shape, const sim::Aabb& box) {
    std::optional<FoundPane> best;
    // A model's window may be set a little way into the hull around it.
    for (const sim::Length margin : {0_m, 0.05_m, 0.15_m}) {
        for (const sim::ShapeChild& child : shape.children()) {
            const sim::ConvexView& view = child.convex->view();
            for (const sim::HullFace& face : view.faces) {
                keep_larger(best, clipped(corners_of_face(view, face), box.inflated(margin)), face.normal);
            }
        }
        if (best) break;
    }
    return best;
}

}  // namespace crumple::client
