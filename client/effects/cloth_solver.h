#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "client/effects/cloth_mesh.h"
#include "client/effects/wind.h"

namespace crumple::client {

/// A cloth's particles, in the world's axes and relative to an origin that moves with whatever holds the cloth, so that
/// floats are precise anywhere in the world. Only the constructor allocates.
class ClothSolver {
public:
    struct Surroundings {
        Float4 gravity;
        Float4 origin_velocity;
        /// Of the frame that the pins are in, at the end of the update.
        Float4 rotation;
    };

    ClothSolver(const ClothMesh& mesh, const ClothSettings& settings, Float4 rotation);

    void pin(std::uint32_t particle, Float4 point);
    void release(std::uint32_t particle);

    /// Turns the whole cloth with its frame, so that it feels nothing.
    void carry(Float4 from_rotation, Float4 to_rotation);
    void add_velocity(Float4 change);

    /// Takes substeps for up to a sixtieth of a second, in which the pins cover `pin_share` of the way left to them.
    void advance(float seconds, float pin_share, const Surroundings& surroundings, const Wind& wind);

    std::span<const Float4> positions() const { return std::span(positions_).first(particles_.size()); }
    Float4 normal(std::size_t particle) const { return particles_[particle].normal; }

private:
    struct Particle {
        Float4 rest = {};
        /// Where it is held, in the frame, if it is pinned.
        Float4 pin = {};
        Float4 velocity = {};
        Float4 previous = {};
        Float4 normal = {};
        /// For this advance: the air's velocity, or the pin's own, and the shares of the difference that a substep
        /// takes.
        Float4 flow = {};
        float normal_drag = 0;
        float skin_drag = 0;
        /// It is never further than this from that pin, however few the substeps.
        std::uint32_t tether = 0;
        float tether_length = 0;
    };

    bool is_pinned(std::size_t particle) const { return inverse_masses_[particle] == 0; }
    void set_inverse_mass(std::uint32_t particle, float inverse_mass);
    void adopt_pins();
    void feel_air(float substep, const Surroundings& surroundings, const Wind& wind);
    void predict(float substep, Float4 gravity);
    void apply_tethers();
    void update_normals();

    ClothSettings settings_;
    std::vector<std::uint32_t> indices_;
    float free_inverse_mass_;
    std::vector<Particle> particles_;
    /// Both have the edge solvers' spare element.
    std::vector<Float4> positions_;
    std::vector<float> inverse_masses_;
    EdgeSolver stretch_;
    EdgeSolver soft_;
    bool pins_changed_ = true;
    bool has_tethers_ = false;
};

}  // namespace crumple::client
