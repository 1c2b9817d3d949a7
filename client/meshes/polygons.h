// Convex polygons, which is the form in which meshes are made and cut up.
#pragma once

#include <span>
#include <vector>

#include "client/math/vectors.h"
#include "crumple/view_types.h"
#include "protocol/assets/look.h"

namespace crumple::client {

using protocol::LookPart;

/// A RenderVertex, in the form for arithmetic.
struct Vertex {
    glm::vec3 position{};
    glm::vec3 normal{};
    glm::vec2 uv{};
    glm::vec4 colour{1};
};

struct Polygon {
    /// Three or more, anticlockwise from outside.
    std::vector<Vertex> corners;
    std::uint32_t material = 0;
    LookPart part;

    /// Its normal times its area.
    glm::vec3 area() const;
    glm::vec3 normal() const { return direction_of(area(), kUp); }
    Box bounds() const;
    /// Of a point in its plane, or of the foot of one that is not.
    glm::vec2 uv_at(const glm::vec3& point) const;
};
using Polygons = std::vector<Polygon>;

struct HalfSpace {
    /// It points out.
    glm::vec3 normal{};
    float offset = 0;
};
/// What is inside all of them.
using Region = std::vector<HalfSpace>;

Region region_of(const Box& box);
/// Of a convex solid.
Region region_of(const Polygons& faces);
/// What lies over and under a polygon that faces this way.
Region prism_of(const Polygon& polygon, const glm::vec3& normal);
Region grown(Region region, float margin);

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
    /// The same, but with each fan that was one flat polygon joined again.
    Polygons faces(std::uint32_t material, const LookPart& part) const;
};

/// Slicing stops here.
inline constexpr std::size_t kMaxDentedTriangles = 200'000;

/// Cut at the planes of the lattice of folds, so that every ridge has an edge to run along. No two triangles share a
/// vertex, which keeps the ridges sharp.
Geometry sliced_for_folds(const Geometry& coarse, const DentLattice& lattice);

}  // namespace crumple::client
