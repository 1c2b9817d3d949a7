#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "client/effects/soft_bodies/particle_solver.h"
#include "crumple/cloth.h"

namespace crumple::client {

struct Surface {
    std::vector<glm::vec3> points;
    /// One for each point.
    std::vector<std::array<float, 2>> uvs;
    /// Three for each triangle.
    std::vector<std::uint32_t> indices;
};

/// A cloth at rest, in its own frame.
struct ClothMesh {
    ParticleGraph graph;
    std::vector<std::array<float, 2>> uvs;
    std::vector<std::uint32_t> pinned;
    /// How far each particle may stray from its place, or DistanceLimits::kLoose. Empty if all may go anywhere.
    std::vector<float> radii;
    /// For a flat cloth, in which the shortest way is straight: its length for each metre of that way. Otherwise 0.
    float flat_scale = 0;

    /// Makes the cloth larger than the span of its pins, by this share.
    void add_slack(float share);
    /// An edge of the author's own. One from a particle to itself is ignored.
    void add_edge(const Edge& edge);
};

/// Throws InputError for a value that is outside its range.
void validate(const ClothSettings& settings);

/// Both throw InputError for a value that is outside its range.
ClothMesh make_cloth_mesh(const ClothGrid& grid, const ClothSettings& settings);
/// Each point is a particle, so triangles are joined only where they share points. None is pinned.
ClothMesh make_cloth_mesh(const Surface& surface, const ClothSettings& settings);

/// Throws InputError for an index out of range, a list of the wrong length or a surface with no triangles.
void validate(const Surface& surface);

/// The surface with the points in each cube of this size made one. `first_choices` are kept before any others.
Surface simplified(const Surface& surface, float cube, std::span<const std::uint32_t> first_choices);

}  // namespace crumple::client
