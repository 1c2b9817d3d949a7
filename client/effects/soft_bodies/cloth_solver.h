#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "client/effects/soft_bodies/cloth_mesh.h"

namespace crumple::client {

/// One cloth's particles, with what holds them. Only the constructor allocates.
class ClothSolver {
public:
    ClothSolver(const ClothMesh& mesh, const ClothSettings& settings, const Frame& frame);

    /// Holds a particle at this point of the frame, which it gets to during the next update.
    /// Both throw InputError if there is no such particle.
    void pin(std::uint32_t particle, glm::vec3 point);
    void release(std::uint32_t particle);
    /// For cloth on a character: a point of the frame for each particle, such as its skinned position. During the next
    /// update pins move there, and so do the centres of the mesh's radii.
    void pose(std::span<const glm::vec3> points);

    void update(float seconds, const Frame& frame, const Surroundings& surroundings);
    void carry(const Frame& frame) { particles_.carry(frame); }
    /// Starts again from its shape at rest.
    void lay_out(const Frame& frame);
    /// Carries on from another solver of the same cloth, with its particles here.
    void succeed(const ClothSolver& other, std::span<const glm::vec3> points, std::span<const glm::vec3> velocities);

    const ParticleSolver& particles() const { return particles_; }

private:
    struct Hold {
        /// In the frame: where it is at rest, and where it is pinned or the centre of its radius is.
        glm::vec3 rest = {};
        glm::vec3 point = {};
        /// The nearest pin, and the way there through the cloth.
        std::uint32_t tether = 0;
        float tether_length = 0;
    };

    void set_pinned(std::uint32_t particle, bool pinned);
    void find_tethers();
    void tie();

    ParticleSolver particles_;
    std::vector<Hold> holds_;
    std::vector<float> radii_;
    /// For a cloth that is not flat.
    std::vector<Edge> paths_;
    std::vector<glm::vec3> laid_out_;
    float flat_scale_;
    bool is_elastic_;
    // What the next update has to do first. Each leads to the next.
    bool pins_changed_ = true;
    bool is_untied_ = true;
    bool points_moved_ = true;
};

}  // namespace crumple::client
