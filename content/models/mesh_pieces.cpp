#include "content/models/mesh_pieces.h"

#include <algorithm>
#include <map>

namespace crumple::content {
namespace {

/// Which ways the faces at each corner look.
class CornerNormals {
public:
    explicit CornerNormals(const ModelMesh& mesh) : mesh_(mesh) {}

    void add(std::uint32_t triangle) {
        constexpr double kSameWay = 0.999;
        const Vec3d normal = normalised(area_vector(mesh_, triangle));
        for (const Vec3d corner : mesh_.corners(mesh_.triangles[triangle])) {
            std::vector<Vec3d>& known = normals_[corner];
            if (std::ranges::none_of(known, [&](Vec3d other) { return dot(other, normal) > kSameWay; }))
                known.push_back(normal);
        }
    }

    /// By corners, since the two sides of a quad may be cut along different diagonals.
    bool opposes(std::uint32_t triangle) const {
        constexpr double kOpposite = -0.95;
        const Vec3d normal = normalised(area_vector(mesh_, triangle));
        return std::ranges::all_of(mesh_.corners(mesh_.triangles[triangle]), [&](Vec3d corner) {
            const auto known = normals_.find(corner);
            return known != normals_.end() &&
                   std::ranges::any_of(known->second, [&](Vec3d other) { return dot(other, normal) < kOpposite; });
        });
    }

private:
    const ModelMesh& mesh_;
    std::map<Vec3d, std::vector<Vec3d>> normals_;
};

}  // namespace

std::vector<std::vector<std::uint32_t>> DisjointSets::sets() {
    std::vector<std::vector<std::uint32_t>> sets;
    std::map<std::uint32_t, std::size_t> set_of_leader;
    for (std::uint32_t member = 0; member < leaders_.size(); ++member) {
        const auto [entry, is_new] = set_of_leader.emplace(leader_of(member), sets.size());
        if (is_new) sets.emplace_back();
        sets[entry->second].push_back(member);
    }
    return sets;
}

std::vector<TriangleList> connected_pieces(const ModelMesh& mesh) {
    DisjointSets pieces(mesh.triangles.size());
    std::map<Vec3d, std::uint32_t> first_at;
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        for (const Vec3d corner : mesh.corners(mesh.triangles[triangle]))
            pieces.join(first_at.emplace(corner, triangle).first->second, triangle);
    }
    return pieces.sets();
}

Bounds3d bounds_of(const ModelMesh& mesh, const TriangleList& triangles) {
    Bounds3d bounds;
    for (const std::uint32_t triangle : triangles) {
        for (const Vec3d corner : mesh.corners(mesh.triangles[triangle])) bounds.add(corner);
    }
    return bounds;
}

Vec3d area_vector(const ModelMesh& mesh, std::uint32_t triangle) {
    const auto [a, b, c] = mesh.corners(mesh.triangles[triangle]);
    return cross(b - a, c - a) / 2;
}

ModelMesh without_back_faces(ModelMesh mesh) {
    std::vector<bool> is_back(mesh.triangles.size());
    for (TriangleList& piece : connected_pieces(mesh)) {
        std::erase_if(piece, [&](std::uint32_t triangle) { return area_vector(mesh, triangle) == Vec3d{}; });
        CornerNormals all(mesh);
        for (const std::uint32_t triangle : piece) all.add(triangle);
        // Solids that touch have such pairs too, and need both faces.
        if (!std::ranges::all_of(piece, [&](std::uint32_t triangle) { return all.opposes(triangle); })) continue;
        CornerNormals kept(mesh);
        for (const std::uint32_t triangle : piece) {
            is_back[triangle] = kept.opposes(triangle);
            if (!is_back[triangle]) kept.add(triangle);
        }
    }
    std::vector<ModelTriangle> fronts;
    for (std::size_t triangle = 0; triangle < is_back.size(); ++triangle) {
        if (!is_back[triangle]) fronts.push_back(mesh.triangles[triangle]);
    }
    mesh.triangles = std::move(fronts);
    return mesh;
}

}  // namespace crumple::content
