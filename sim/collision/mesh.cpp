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
    stored.normal = best.direction;
    CRUMPLE_ASSERT(is_nearly_unit(stored.normal));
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
        return cross(triangles_[id / 3].normal, triangles_[id / 3].sides[id % 3]);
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
            triangles_[sides[at].id / 3].neighbours[sides[at].id % 3] = sides[other].id;
        }
    }
}

Triangle Mesh::triangle(std::uint32_t index) const {
    CRUMPLE_ASSERT(index < size());
    const Stored& stored = triangles_[index];
    Triangle result;
    for (std::uint8_t side = 0; side < 3; ++side) {
        const Direction inward = cross(stored.normal, stored.sides[side]);
        result.vertices[side] = vertices_[stored.vertices[side]];
        result.outwards[side] = result.outwards[5 - side] = -inward;
        result.axes[side] = {stored.sides[side], inward, inward};
    }
    const Length offset = dot(result.vertices[0], stored.normal);
    result.faces = {HullFace{stored.normal, 0, 3, offset}, HullFace{-stored.normal, 3, 3, -offset}};
    return result;
}

Aabb Mesh::bounds(std::uint32_t index) const {
    CRUMPLE_ASSERT(index < size());
    const auto& at = triangles_[index].vertices;
    return bounds_of(std::array{vertices_[at[0]], vertices_[at[1]], vertices_[at[2]]});
}

bool Mesh::rim_faces(std::uint32_t index, const Direction& normal) const {
    CRUMPLE_ASSERT(index < size());
    constexpr Ratio kSlack = 0.002_ratio;
    const Stored& stored = triangles_[index];
    bool faces_out = false;
    for (int side = 0; side < 3; ++side) {
        // Only the sides that the normal leans out over take part.
        if (dot(cross(stored.normal, stored.sides[side]), normal) >= Ratio{}) continue;
        const std::uint32_t neighbour = stored.neighbours[side];
        if (neighbour != kOpenSide) {
            CRUMPLE_ASSERT(neighbour / 3 < size() && neighbour / 3 != index);
            const Stored& other = triangles_[neighbour / 3];
            const Direction into_other = cross(other.normal, other.sides[neighbour % 3]);
            if (dot(into_other, normal) > kSlack || abs(dot(into_other, stored.normal)) <= kSlack) continue;
        }
        faces_out = true;
    }
    return faces_out;
}

}  // namespace crumple::sim
