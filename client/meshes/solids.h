// The surfaces of collision shapes and simple solids.
#pragma once

#include <functional>

#include "client/meshes/polygons.h"
#include "sim/collision/shape.h"

namespace crumple::client {

/// With its normal, and with uv in metres. The uv of two in one plane agree, so a pattern runs on across pieces.
Polygon flat_polygon(std::span<const glm::vec3> corners, std::uint32_t material);

Polygons polygons_of(const sim::ConvexView& view, std::uint32_t material);
Polygons polygons_of(const Box& box, std::uint32_t material);

using MaterialOfPart = std::function<std::uint32_t(sim::PartIndex part)>;
Polygons polygons_of(const sim::Shape& shape, const MaterialOfPart& material_of);
/// It leaves out a triangle with an index out of range.
Polygons polygons_of(const sim::MeshDef& mesh, const MaterialOfPart& material_of);

/// A point of an outline that is turned about an axis.
struct LathePoint {
    float along = 0;
    float radius = 0;
    /// The normal, in the same two directions.
    float normal_along = 0;
    float normal_out = 1;
};

/// The band between two points, as `steps` polygons. It faces outward if `until` is further along the unit `axis`.
Polygons lathe(const glm::vec3& origin, const glm::vec3& axis, const LathePoint& from, const LathePoint& until,
               int steps, std::uint32_t material);

}  // namespace crumple::client
