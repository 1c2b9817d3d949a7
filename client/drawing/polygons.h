// Convex polygons, which is the form in which meshes are made and cut up.
#pragma once

#include <span>
#include <vector>

#include "client/drawing/vectors.h"
#include "crumple/view_types.h"
#include "protocol/assets/look.h"
#include "sim/math/aabb.h"

namespace crumple::client::drawing {

using protocol::LookPart;

struct Polygon {
    /// Three or more, anticlockwise from outside.
    std::vector<RenderVertex> corners;
    std::uint32_t material = 0;
    LookPart part;

    /// Its normal times its area.
    Float3 area() const;
    Float3 normal() const { return unit_or(area(), kUp); }
    Extent extent() const;
};
using Polygons = std::vector<Polygon>;

struct HalfSpace {
    /// It points out.
    Float3 normal{};
    float offset = 0;
};
/// What is inside all of them.
using Region = std::vector<HalfSpace>;

Extent extent_of(const sim::Aabb& box);
Region region_of(const Extent& box);
/// Of a convex solid.
Region region_of(const Polygons& faces);
Region grown(Region region, float margin);

RenderVertex mixed(const RenderVertex& from, const RenderVertex& until, float share);

/// Removes what the polygons have inside the region, and returns it. One that has nothing there is left uncut.
Polygons take_inside(Polygons& polygons, const Region& region);
void append(Polygons& polygons, Polygons more);
Polygons labelled(Polygons polygons, const LookPart& part);
Polygons in_material(Polygons polygons, std::uint32_t material);
/// Facing the other way, in another material.
Polygons reversed(Polygons polygons, std::uint32_t material);

/// Indexed triangles.
struct Geometry {
    std::vector<RenderVertex> vertices;
    std::vector<std::uint32_t> indices;
    std::vector<std::uint32_t> edges;

    void add(const Polygon& polygon, bool with_edges = false);
    void add(const Geometry& other);
    Polygons triangles(std::uint32_t material, const LookPart& part) const;
};

}  // namespace crumple::client::drawing
