#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "content/fracture/closed_mesh.h"
#include "content/fracture/triangle_tree.h"
#include "content/fracture/voronoi.h"

namespace crumple::content {

/// Some of a triangle of a MeshSolid's surface.
struct Facet {
    Polygon corners;
    /// An index into MeshSolid::skin(). Any past its end is of a patch, which the model gives no looks.
    std::uint32_t triangle = 0;
};

/// The solid that a mesh encloses: every point that its surface, once closed, winds around. So parts may overlap.
/// Its functions throw InputError once a mesh that crosses itself everywhere has taken too much work.
class MeshSolid {
public:
    /// See close_mesh() for `shell`.
    MeshSolid(const ModelMesh& mesh, std::optional<double> shell);

    /// The model's triangles, and the backs of its sheets.
    const ModelMesh& skin() const { return skin_; }
    const Bounds3d& bounds() const { return bounds_; }
    /// The bounds with a margin, so that none of the surface lies on them.
    Bounds3d room() const { return {bounds_.min - kMargin, bounds_.max + kMargin}; }
    /// Of the skin.
    double area() const { return area_; }

    /// The surface within a region.
    std::vector<Facet> facets_in(const Polyhedron& region) const;
    /// The part of a face that is inside the solid. The triangles face as it does.
    std::vector<Triangle3d> section(const Polyhedron::Face& face);
    /// All of the solid, as thin slices.
    Filling filling();
    /// The solid within a region, as thin slices. `hull` has points around all of that.
    Filling slices(const Polyhedron& region, std::span<const Vec3d> hull, int count);

private:
    static constexpr Vec3d kMargin{0.01, 0.01, 0.01};

    MeshSolid(const ModelMesh& mesh, ClosedMesh closed);
    bool contains(Vec3d point);
    void add_if_exposed(const std::vector<Triangle3d>& patch, std::vector<Triangle3d>& surface);

    ModelMesh skin_;
    Bounds3d bounds_;
    double area_ = 0;
    TriangleTree boundary_;
    TriangleTree surface_;
    std::int64_t allowance_;
};

/// What is left of the facets behind a plane.
std::vector<Facet> clipped(std::span<const Facet> facets, const Plane& plane);

}  // namespace crumple::content
