// The folds of crushed metal. They are a second, finer lattice, whose nodes follow from the first one's strain and a
// seed. docs/guides/wrecks.md gives the formulas.
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "client/math/dent_field.h"
#include "client/math/hashed_floats.h"

namespace crumple {
namespace client {
namespace {

/// A strain under this may be only the rounding of the lattice as it is sent.
constexpr float kSlack = 0.04F;

struct FoldNode {
    /// The dent's and the folds' together.
    glm::vec3 offset{};
    /// As in VertexDamage.
    glm::vec2 damage{};
};

class FoldLattice {
public:
    explicit FoldLattice(const DentLattice& lattice)
        : lattice_(lattice),
          cells_(glm::uvec3(lattice.cells[0], lattice.cells[1], lattice.cells[2]) * kFoldsInCell),
          nodes_(std::size_t{cells_.x + 1} * (cells_.y + 1) * (cells_.z + 1)) {}

    FoldNode at(const glm::vec3& rest) {
        const glm::vec3 place = place_in(lattice_, rest) * static_cast<float>(kFoldsInCell);
        const glm::uvec3 cell = min(glm::uvec3(place), cells_ - 1U);
        const glm::vec3 share = place - glm::vec3(cell);
        FoldNode sum;
        for (std::uint32_t corner = 0; corner < 8; ++corner) {
            const glm::uvec3 side(corner & 1U, corner >> 1U & 1U, corner >> 2U);
            const float weight = (side.x != 0 ? share.x : 1 - share.x) * (side.y != 0 ? share.y : 1 - share.y) *
                                 (side.z != 0 ? share.z : 1 - share.z);
            if (weight == 0) continue;
            const FoldNode& node = node_at(cell + side);
            sum.offset += node.offset * weight;
            sum.damage += node.damage * weight;
        }
        return sum;
    }

private:
    /// A mesh reaches only the few nodes that are near its surface, so each is made when it is first needed.
    const FoldNode& node_at(const glm::uvec3& index) {
        std::optional<FoldNode>& node = nodes_[(index.z * (cells_.y + 1) + index.y) * (cells_.x + 1) + index.x];
        if (!node) node = make_node(index);
        return *node;
    }

    glm::vec4 random_at(const glm::uvec3& index, int stream) const {
        return hashed_floats(lattice_.seed, index.x, index.y, index.z, static_cast<std::uint32_t>(stream));
    }

    // Sheet metal keeps its length. A strip of length h whose ends are pushed to s * h apart must rise by
    // h * sqrt(1 - s^2). The dent lattice's own buckles stand for half of that, so nodes go to either side by a
    // quarter, in turn along the axis that is crushed.
    glm::vec3 fold_along(int axis, const glm::uvec3& index, float kept) const {
        // A ridge runs on for three nodes, and the next one's runs are staggered against it.
        glm::uvec3 run = (index + index[axis]) / 3U;
        run[axis] = index[axis];
        const glm::vec3 random(random_at(run, axis));
        glm::vec3 fold = (index[axis] % 2 == 0 ? 0.5F : -0.5F) + random * 0.6F;
        fold[axis] = 0.9F * random[axis] * kept;
        return fold * (spacing_[axis] * std::sqrt(1 - kept * kept) / 2);
    }

    FoldNode make_node(const glm::uvec3& index) const {
        const glm::vec3 place = glm::vec3(index) / float{kFoldsInCell};
        const std::array<glm::vec3, 3> tangents = tangents_at(lattice_, place);
        glm::vec3 kept{};
        glm::vec3 folds{};
        float shear = 0;
        for (int axis = 0; axis < 3; ++axis) {
            kept[axis] = std::min(length(tangents[axis]) + kSlack, 1.0F);
            const float cosine = dot(direction_of(tangents[axis], {}), direction_of(tangents[(axis + 1) % 3], {}));
            shear = std::max(shear, std::abs(cosine) - kSlack);
            if (kept[axis] < 1) folds += fold_along(axis, index, kept[axis]);
        }
        const float crumpled = std::min(3 * (1 - std::min({kept.x, kept.y, kept.z}) + shear), 1.0F);
        const glm::vec4 random = random_at(index, 3);
        folds += glm::vec3(random) * kept * (0.2F * crumpled * std::min({spacing_.x, spacing_.y, spacing_.z}));
        // A crushed end folds only inward, since what crushed it was in the way.
        for (int axis = 0; axis < 3; ++axis) {
            if (kept[axis] < 1 && index[axis] == 0) folds[axis] = std::abs(folds[axis]);
            if (kept[axis] < 1 && index[axis] == cells_[axis]) folds[axis] = -std::abs(folds[axis]);
        }
        return {trilinear_offset(lattice_, place) + folds, {crumpled, crumpled * (0.5F + 0.5F * random.w)}};
    }

    const DentLattice& lattice_;
    glm::uvec3 cells_;
    glm::vec3 spacing_ = to_glm(lattice_.cell_size) / float{kFoldsInCell};
    std::vector<std::optional<FoldNode>> nodes_;
};

/// For each vertex, the sum of its triangles' areas times their normals.
std::vector<glm::vec3> facings_of(std::span<const RenderVertex> vertices, std::span<const std::uint32_t> indices) {
    std::vector<glm::vec3> facings(vertices.size());
    for (std::size_t i = 0; i + 2 < indices.size(); i += 3) {
        const std::array corners{indices[i], indices[i + 1], indices[i + 2]};
        if (std::ranges::max(corners) >= vertices.size()) continue;
        const auto at = [&](std::size_t corner) { return to_glm(vertices[corners[corner]].position); };
        const glm::vec3 facing = cross(at(1) - at(0), at(2) - at(0));
        for (const std::uint32_t corner : corners) facings[corner] += facing;
    }
    return facings;
}

/// By the least rotation that takes one direction to another, with Rodrigues's formula.
glm::vec3 turned_alike(const glm::vec3& normal, const glm::vec3& from, const glm::vec3& until) {
    const float cosine = dot(from, until);
    if (cosine < -0.99F) return until;
    const glm::vec3 axis = cross(from, until);
    return direction_of(normal * cosine + cross(axis, normal) + axis * (dot(axis, normal) / (1 + cosine)), until);
}

}  // namespace
}  // namespace client

void crease(const DentLattice& lattice, std::span<RenderVertex> vertices, std::span<const std::uint32_t> indices,
            std::span<VertexDamage> damage) {
    using namespace client;
    constexpr std::uint32_t kMostCells = 32;
    std::ranges::fill(damage, VertexDamage{});
    if (!fits_together(lattice) || std::ranges::max(lattice.cells) > kMostCells) return;
    const std::vector<glm::vec3> before = facings_of(vertices, indices);
    FoldLattice folds(lattice);
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        const glm::vec3 rest = to_glm(vertices[i].position);
        const FoldNode moved = folds.at(rest);
        vertices[i].position = to_array(rest + moved.offset);
        if (i < damage.size()) damage[i] = {moved.damage.x, moved.damage.y};
        if (before[i] != glm::vec3{}) continue;
        vertices[i].normal = to_array(dented_normal(lattice, place_in(lattice, rest), to_glm(vertices[i].normal)));
    }
    const std::vector<glm::vec3> after = facings_of(vertices, indices);
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        if (before[i] == after[i] || before[i] == glm::vec3{}) continue;
        const glm::vec3 from = direction_of(before[i]);
        vertices[i].normal = to_array(turned_alike(to_glm(vertices[i].normal), from, direction_of(after[i], from)));
    }
}

}  // namespace crumple
