#include "sim/collision/mesh.h"

#include <algorithm>
#include <string>

#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

void validate(const MeshDef& def) {
    if (def.indices.size() > 3 * limits::kMeshTriangles) refuse_input("a mesh may have at most 4,000,000 triangles");
    if (def.indices.size() % 3 != 0) refuse_input("a mesh needs three indices for each triangle");
    if (!def.parts.empty() && 3 * def.parts.size() != def.indices.size()) {
        refuse_input("a mesh needs one part for each triangle, or none");
    }
    for (const Offset& vertex : def.vertices) require_near_origin(vertex);
    for (const std::uint32_t index : def.indices) {
        if (index >= def.vertices.size()) refuse_input("the mesh has no vertex " + std::to_string(index));
    }
    if (!def.vertices.empty()) require_shape_size(bounds_of(def.vertices));
}

}  // namespace

Mesh::Mesh(const MeshDef& def) : vertices_(def.vertices) {
    validate(def);
    std::ranges::sort(vertices_);
    vertices_.erase(std::unique(vertices_.begin(), vertices_.end()), vertices_.end());
    const auto joined = [&](std::size_t at) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(vertices_, def.vertices[def.indices[at]]) -
                                          vertices_.begin());
    };
    triangles_.reserve(def.indices.size() / 3);
    for (std::size_t at = 0; at < def.indices.size(); at += 3) {
        add_triangle({joined(at), joined(at + 1), joined(at + 2)}, def.parts.empty() ? PartIndex{} : def.parts[at / 3]);
    }
    if (triangles_.empty()) refuse_input("the mesh has no triangle with an area");
    link_neighbours();
}

void Mesh::add_triangle(const std::array<std::uint32_t, 3>& vertices, PartIndex part) {
    Stored stored{.vertices = vertices, .part = part};
    Length longest;
    for (int side = 0; side < 3; ++side) {
        const Polar<Length> edge = polar(vertices_[vertices[(side + 1) % 3]] - vertices_[vertices[side]]);
        stored.sides[side] = edge.direction;
        longest = std::max(longest, edge.length);
    }
    // The corner that is nearest a right angle gives the most exact normal.
    Polar<Ratio> best;
    for (int side = 0; side < 3; ++side) {
        const Polar<Ratio> normal = polar(cross(stored.sides[side], stored.sides[(side + 1) % 3]));
        if (normal.length > best.length) best = normal;
    }
    if (best.length < 0.00001_ratio || longest < 0.0001_m) return;
    CRUMPLE_ASSERT(is_nearly_unit(best.direction));
    stored.plane = {best.direction, dot(vertices_[vertices[0]], best.direction)};
    triangles_.push_back(stored);
}

void Mesh::link_neighbours() {
    struct Side {
        std::uint32_t low, high, id;
        auto operator<=>(const Side&) const = default;
    };
    std::vector<Side> sides;
    sides.reserve(3 * triangles_.size());
    for (std::uint32_t id = 0; id < 3 * size(); ++id) {
        const auto& vertices = triangles_[id / 3].vertices;
        const auto [low, high] = std::minmax(vertices[id % 3], vertices[(id + 1) % 3]);
        sides.push_back({low, high, id});
    }
    std::ranges::sort(sides);

    // Where more than two triangles share a side, as in a mesh with both faces drawn, the flattest join counts.
    constexpr std::size_t kMostCandidates = 8;
    const auto inward = [this](std::uint32_t id) {
        return cross(triangles_[id / 3].plane.normal, triangles_[id / 3].sides[id % 3]);
    };
    for (std::size_t first = 0, at = 0; at < sides.size(); ++at) {
        const auto is_shared = [&](std::size_t i) {
            return sides[i].low == sides[at].low && sides[i].high == sides[at].high;
        };
        if (!is_shared(first)) first = at;
        Ratio flattest = 0.999_ratio;
        for (std::size_t other = first; other < std::min(sides.size(), first + kMostCandidates) && is_shared(other);
             ++other) {
            const Ratio fold = dot(inward(sides[at].id), inward(sides[other].id));
            if (fold >= flattest) continue;
            flattest = fold;
            triangles_[sides[at].id / 3].beyond[sides[at].id % 3] =
                triangles_[sides[other].id / 3].vertices[(sides[other].id + 2) % 3];
        }
    }
}

Triangle Mesh::triangle(std::uint32_t index) const {
    CRUMPLE_ASSERT(index < size());
    return {corners(index), triangles_[index].plane, triangles_[index].sides};
}

Rim Mesh::rim(std::uint32_t index) const {
    CRUMPLE_ASSERT(index < size());
    Rim rim;
    for (int side = 0; side < 3; ++side) {
        const std::uint32_t vertex = triangles_[index].beyond[side];
        if (vertex != kOpenSide) rim[side] = vertices_[vertex];
    }
    return rim;
}

}  // namespace crumple::sim
