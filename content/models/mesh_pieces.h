#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "content/models/model.h"

namespace crumple::content {

/// Indices into a mesh's triangles.
using TriangleList = std::vector<std::uint32_t>;

/// Sorts the numbers below a count into sets, by joining pairs.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : leaders_(count) { std::iota(leaders_.begin(), leaders_.end(), 0U); }

    void join(std::uint32_t first, std::uint32_t second) { leaders_[leader_of(second)] = leader_of(first); }
    /// In order of their lowest members.
    std::vector<std::vector<std::uint32_t>> sets();

private:
    std::uint32_t leader_of(std::uint32_t member) {
        while (leaders_[member] != member) member = leaders_[member] = leaders_[leaders_[member]];
        return member;
    }

    std::vector<std::uint32_t> leaders_;
};

/// The triangles that hang together by corners at one place.
std::vector<TriangleList> connected_pieces(const ModelMesh& mesh);

Bounds3d bounds_of(const ModelMesh& mesh, const TriangleList& triangles);
/// Its normal times its area.
Vec3d area_vector(const ModelMesh& mesh, std::uint32_t triangle);

/// A piece that has every face twice, back to back, winds around nothing. This keeps the first of each pair.
ModelMesh without_back_faces(ModelMesh mesh);

}  // namespace crumple::content
