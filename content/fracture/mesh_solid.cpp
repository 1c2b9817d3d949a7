#include "content/fracture/mesh_solid.h"

#include <algorithm>
#include <utility>

#include "content/fracture/outline_fill.h"
#include "content/models/mesh_pieces.h"
#include "crumple/error.h"

namespace crumple::content {
namespace {

// The steps that all sections may take: some to start with, and as many for each as a large, clean mesh needs.
constexpr std::int64_t kFirstAllowance = 200'000'000;
constexpr std::int64_t kAllowanceForSection = 5'000;

// As shares of the solid's longest side.
constexpr double kHairlineShare = 2e-7;
constexpr double kProbeShare = 1e-4;

Bounds3d bounds_around(const std::vector<Triangle3d>& triangles) {
    Bounds3d bounds;
    for (const Triangle3d& triangle : triangles) bounds.add(bounds_of(triangle));
    return bounds;
}

// Where a triangle passes through a plane. Neighbours get the same bits for the edge that they share, so the sides of a
// closed mesh's section meet exactly.
std::optional<OutlineSide> crossing_of(const Triangle3d& triangle, const Plane& plane) {
    const std::array heights{plane.height_of(triangle[0]), plane.height_of(triangle[1]), plane.height_of(triangle[2])};
    const auto between = [&](int low, int high) {
        return triangle[low] + (triangle[high] - triangle[low]) * (heights[low] / (heights[low] - heights[high]));
    };
    std::optional<OutlineSide> side;
    for (int from = 0; from < 3; ++from) {
        const int until = (from + 1) % 3;
        if ((heights[from] > 0) == (heights[until] > 0)) continue;
        if (!side) side.emplace();
        if (heights[from] > 0) side->from = between(until, from);
        if (heights[until] > 0) side->until = between(from, until);
    }
    return side;
}

}  // namespace

MeshSolid::MeshSolid(const ModelMesh& mesh, std::optional<double> shell)
    : MeshSolid(mesh, close_mesh(without_back_faces(mesh), shell)) {}

MeshSolid::MeshSolid(const ModelMesh& mesh, ClosedMesh closed)
    : bounds_(bounds_around(closed.boundary)), boundary_(std::move(closed.boundary)), allowance_(kFirstAllowance) {
    skin_.append(mesh);
    skin_.append(closed.backs);
    const auto corners_of = [this](const ModelTriangle& triangle) { return skin_.corners(triangle); };
    std::erase_if(skin_.triangles, [&](const auto& triangle) { return area_vector(corners_of(triangle)) == Vec3d{}; });
    std::vector<Triangle3d> surface(skin_.triangles.size());
    std::ranges::transform(skin_.triangles, surface.begin(), corners_of);
    bounds_.add(bounds_around(surface));
    area_ = area_of(surface);
    for (const std::vector<Triangle3d>& patch : closed.patches) add_if_exposed(patch, surface);
    surface_ = TriangleTree(std::move(surface));
}

// The two lids on the end of a pipe cancel over its bore, and would hide that it is hollow.
void MeshSolid::add_if_exposed(const std::vector<Triangle3d>& patch, std::vector<Triangle3d>& surface) {
    constexpr double kBackedShare = 0.9;
    const double depth = largest_component(bounds_.size()) * kProbeShare;
    for (const bool is_reversed : {false, true}) {
        std::vector<Triangle3d> turned = patch;
        double backed = 0;
        for (Triangle3d& triangle : turned) {
            if (is_reversed) std::swap(triangle[1], triangle[2]);
            const Vec3d middle = (triangle[0] + triangle[1] + triangle[2]) / 3;
            if (contains(middle - normalised(area_vector(triangle)) * depth)) backed += length(area_vector(triangle));
        }
        if (backed <= kBackedShare * area_of(patch)) continue;
        surface.insert(surface.end(), turned.begin(), turned.end());
        return;
    }
}

bool MeshSolid::contains(Vec3d point) {
    const double side = largest_component(bounds_.size()) * kProbeShare / 4;
    const Plane plane{kSkewDirection, dot(kSkewDirection, point)};
    const Affine3d frame = frame_of(plane);
    return !section({plane, {point, point + frame.x * side, point + frame.y * side}}).empty();
}

std::vector<Facet> MeshSolid::facets_in(const Polyhedron& region) const {
    std::vector<Plane> planes;
    planes.reserve(region.faces.size());
    for (const Polyhedron::Face& face : region.faces) planes.push_back(face.plane);
    std::vector<Facet> facets;
    for (const std::uint32_t index : surface_.behind(planes)) {
        facets.push_back({{surface_[index].begin(), surface_[index].end()}, index});
    }
    for (const Plane& plane : planes) facets = clipped(facets, plane);
    return facets;
}

std::vector<Triangle3d> MeshSolid::section(const Polyhedron::Face& face) {
    if (face.corners.empty()) return {};
    const Affine3d frame = frame_of(face.plane);
    const auto flat = [&](Vec3d point) { return Vec3d{dot(point, frame.x), dot(point, frame.y), 0}; };
    Polygon window(face.corners.size());
    std::ranges::transform(face.corners, window.begin(), flat);
    const Bounds3d extent = bounds_of(window);
    // The winding at a point is counted from the left, so that side stays open.
    const std::array<Plane, 5> band{
        face.plane, face.plane.flipped(), {frame.y, extent.max.y}, {-frame.y, -extent.min.y}, {frame.x, extent.max.x}};
    std::vector<OutlineSide> sides;
    for (const std::uint32_t index : boundary_.behind(band)) {
        if (const std::optional<OutlineSide> side = crossing_of(boundary_[index], face.plane)) {
            sides.push_back({flat(side->from), flat(side->until)});
        }
    }
    OutlineFill fill = fill_outlines(sides, window, largest_component(bounds_.size()) * kHairlineShare, allowance_);
    if (fill.steps > allowance_) throw InputError("its triangles cross each other too often to cut; simplify the mesh");
    allowance_ += kAllowanceForSection - fill.steps;
    for (Triangle3d& triangle : fill.triangles) {
        for (Vec3d& corner : triangle) corner = frame.point(corner);
    }
    return std::move(fill.triangles);
}

Filling MeshSolid::filling() {
    constexpr int kSlices = 128;
    return slices(Polyhedron::box(room()), Polyhedron::box(bounds_).corners(), kSlices);
}

Filling MeshSolid::slices(const Polyhedron& region, std::span<const Vec3d> hull, int count) {
    const auto height_of = [](Vec3d point) { return dot(point, kSkewDirection); };
    const auto [low, high] = std::ranges::minmax(hull, {}, height_of);
    const double step = (height_of(high) - height_of(low)) / count;
    Filling filling;
    for (int slice = 0; slice < count; ++slice) {
        const Plane plane{kSkewDirection, height_of(low) + step * (slice + 0.5)};
        for (const auto& [a, b, c] : section({plane, region.section(plane)})) {
            filling.add({a, b, c, (a + b + c) / 3}, length(area_vector({a, b, c})) * step);
        }
    }
    return filling;
}

std::vector<Facet> clipped(std::span<const Facet> facets, const Plane& plane) {
    std::vector<Facet> kept;
    for (const Facet& facet : facets) {
        Polygon corners = clipped(facet.corners, plane);
        if (!corners.empty()) kept.push_back({std::move(corners), facet.triangle});
    }
    return kept;
}

}  // namespace crumple::content
