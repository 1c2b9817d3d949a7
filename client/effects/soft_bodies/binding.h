#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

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

}  // namespace crumple::client
