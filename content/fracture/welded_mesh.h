// A mesh's triangles as a surface: which meet, and where it is open.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "content/fracture/polyhedron.h"
#include "content/models/model.h"

namespace crumple::content {

struct WeldedMesh {
    struct Face {
        std::array<std::uint32_t, 3> corners{};
        /// The model's triangle, and whether this runs the other way: its last two corners are then swapped.
        std::optional<std::uint32_t> source;
        bool is_flipped = false;
    };
    /// Points in order around a hole, as the faces beside it run.
    using Rim = std::vector<std::uint32_t>;

    std::vector<Vec3d> points;
    std::vector<Face> faces;

    Triangle3d triangle(const Face& face) const {
        return {points[face.corners[0]], points[face.corners[1]], points[face.corners[2]]};
    }
    /// Filling each of these, the other way round, closes the surface exactly.
    std::vector<Rim> holes() const;
    /// For each point, the lowest of those that faces connect it to.
    std::vector<std::uint32_t> components() const;
};

/// Joins vertices that are within about `tolerance`, drops repeated faces, turns faces to run as most of their
/// neighbours do, and seals the cracks where a corner lies on another face's edge.
WeldedMesh weld(const ModelMesh& mesh, double tolerance);

}  // namespace crumple::content
