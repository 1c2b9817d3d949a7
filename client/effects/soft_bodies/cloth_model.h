#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "client/effects/soft_bodies/cloth_mesh.h"
#include "client/effects/soft_bodies/particle_solver.h"

namespace crumple::client {

/// A point that rides on a triangle of a simulated mesh.
struct Binding {
    std::array<std::uint32_t, 3> corners = {};
    /// Above the surface.
    float height = 0;
    glm::vec3 weights = {};

    template <class ValueOf>
    glm::vec3 mix(const ValueOf& value_of) const {
        return value_of(corners[0]) * weights[0] + value_of(corners[1]) * weights[1] +
               value_of(corners[2]) * weights[2];
    }

    glm::vec3 normal(std::span<const glm::vec3> normals) const {
        return direction_of(mix([&](std::uint32_t corner) { return normals[corner]; }));
    }

    /// The triangle bulges towards the planes of its corners' normals, so that a coarse mesh gives a smooth surface.
    glm::vec3 position(std::span<const glm::vec3> points, std::span<const glm::vec3> normals) const {
        const glm::vec3 flat = mix([&](std::uint32_t corner) { return points[corner]; });
        return flat + mix([&](std::uint32_t corner) {
                   return normals[corner] * (0.5F * dot(points[corner] - flat, normals[corner]) + height);
               });
    }
};

/// Binds each point to the nearest triangle of a mesh at rest, which has at least one.
std::vector<Binding> bind_points(std::span<const glm::vec3> points, const ParticleGraph& mesh);

/// A cloth as its author gives it.
struct ClothDesc {
    static constexpr std::size_t kMaxMeshParticles = 4'096;
    static constexpr std::size_t kMaxDrawnVertices = 16'384;

    ClothSettings settings;
    ClothGrid grid;
    /// It takes the place of the grid.
    std::optional<Surface> mesh;
    /// Drawn in place of what is simulated. Without it, each of a grid's cells is drawn as `smoothing` each way.
    std::optional<Surface> drawn;
    int smoothing = 1;
    /// Besides the grid's.
    std::vector<std::uint32_t> pins;
    /// As ClothMesh has them.
    std::vector<float> radii;
    /// A length of 0 stands for the distance at rest.
    std::vector<Edge> edges;
    float slack = 0;
};

/// What all cloths of one description share: a mesh for each level of detail, and how each drives the one that is
/// drawn.
struct ClothModel {
    struct Level {
        ClothMesh mesh;
        /// For each of its pins, the place in the first level's list of the pin that it stands for.
        std::vector<std::uint32_t> pin_sources;
        /// Of the drawn points on this level; empty if they are its particles.
        std::vector<Binding> drawn;
        /// Of its particles on the levels before and after it.
        std::vector<Binding> on_finer;
        std::vector<Binding> on_coarser;
    };

    /// Throws InputError, naming the value, for one that is outside its range.
    explicit ClothModel(const ClothDesc& desc);

    ClothSettings settings;
    /// The finest first.
    std::vector<Level> levels;
    Surface drawn;
    /// Whether the drawn mesh has detail of its own, and so needs normals of its own.
    bool has_own_normals = false;
};

}  // namespace crumple::client
