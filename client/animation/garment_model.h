#pragma once

#include <span>
#include <vector>

#include "client/animation/skeleton.h"
#include "client/effects/soft_bodies/cloth_model.h"
#include "client/meshes/mesh_sections.h"

namespace crumple::client {

/// One piece of a character's cloth: the particles that are simulated, and how they move the vertices that are drawn.
struct GarmentModel {
    /// A finer mesh is simulated as a coarser one.
    static constexpr std::size_t kMostParticles = 1'024;

    /// One of the character's sections that has slack.
    struct Source {
        std::size_t section = 0;
        const Geometry* geometry = nullptr;
        const protocol::RigSkin* skin = nullptr;
    };
    struct Vertex {
        std::size_t section = 0;
        std::size_t index = 0;
    };
    struct Drawn {
        std::size_t section = 0;
        /// For each vertex.
        std::vector<Binding> bindings;
    };

    /// Throws InputError for what cannot be cloth.
    explicit GarmentModel(std::span<const Source> sources);

    /// A limb's shape is a mean of its skin, which bulges past it and would show through. So the cloth stays as far off
    /// as it was modelled, up to `most` times the limb's radius.
    void pad_limbs(const Skeleton& skeleton, float most);

    ClothSettings settings;
    ClothMesh mesh;
    /// For each particle, the vertex whose skinned place it keeps near.
    std::vector<Vertex> anchors;
    std::vector<Drawn> drawn;
    /// 1 if its normals point away from the body, and -1 if toward it.
    float outward = 1;
    /// The longest edge.
    float spacing = 0;
    /// By limb: how much further than its shape the cloth keeps from it.
    std::vector<float> paddings;
};

}  // namespace crumple::client
