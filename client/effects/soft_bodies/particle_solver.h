#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "client/effects/soft_bodies/distance_limits.h"
#include "client/effects/soft_bodies/frame_follower.h"
#include "client/effects/soft_bodies/particle_contacts.h"
#include "client/effects/soft_bodies/wind.h"

namespace crumple::client {

/// Particles and their edges at rest, in their own frame.
struct ParticleGraph {
    std::vector<glm::vec3> points;
    /// Along the weave. These carry the load, and are solved twice in a step.
    std::vector<Edge> stretch;
    /// For shear and bending.
    std::vector<Edge> soft;
    /// Three for each triangle. With none, air acts alike from all sides, by the skin drag.
    std::vector<std::uint32_t> indices;
    /// That meets the air. The mass is this times the settings' density.
    float area = 0;
};

/// What an effect is among in one frame.
struct Surroundings {
    ClothWeather weather;
    /// With none, nothing is in its way.
    Obstacles* obstacles = nullptr;
};

/// Each point's normal is the mean of its faces', weighted by their areas. It is not of unit length.
void sum_face_normals(std::span<const glm::vec3> points, std::span<const std::uint32_t> indices,
                      std::span<glm::vec3> normals);

/// The Verlet particles of a cloth or a rope. They are in the world's axes, relative to the frame that they hang from.
/// Only the constructor allocates.
class ParticleSolver {
public:
    /// Each particle has a tether, which leads to a pin, and may have a second limit on its distance.
    enum class Limit : std::uint8_t { kTether, kSecond };

    ParticleSolver(const ParticleGraph& graph, const ClothSettings& settings, const Frame& frame,
                   const ParticleKernels& kernels = ParticleKernels::supported().back());

    /// Edges and colliders cannot move a pinned particle. Give it a tether with no length.
    void set_pinned(std::uint32_t particle, bool pinned);
    bool is_pinned(std::uint32_t particle) const { return inverse_masses_[slots_.of(particle)] == 0; }
    /// Limits a particle's distance from an anchor that is now at `anchor`.
    void tie(Limit limit, std::uint32_t particle, glm::vec3 anchor, float length);
    /// The anchor gets to this point of the frame during the next update.
    void lead(Limit limit, std::uint32_t particle, glm::vec3 target);
    /// Gives every edge along the weave this length, and every other edge twice that.
    void set_spacing(float spacing);
    /// Puts the particles here. Tie them again afterwards.
    void place(std::span<const glm::vec3> points, std::span<const glm::vec3> velocities);

    /// Moves on by `seconds`, while the frame moves to `frame`.
    void update(float seconds, const Frame& frame, const Surroundings& surroundings);
    /// Goes to `frame` as it hangs, and feels nothing.
    void carry(const Frame& frame) { turn(follower_.jump(frame)); }
    /// Takes over the frame, with its motion and its wind, from a solver that this one replaces.
    void succeed(const ParticleSolver& other);

    const Frame& frame() const { return follower_.frame(); }
    std::span<const glm::vec3> points() const { return std::span(points_).first(slots_.particles); }
    std::span<const glm::vec3> normals() const { return std::span(normals_).first(slots_.particles); }
    glm::vec3 velocity(std::uint32_t particle) const { return velocities_.get(slots_.of(particle)); }
    const Box& bounds() const { return bounds_; }

private:
    DistanceLimits& limits(Limit limit);
    void turn(glm::quat rotation);
    void advance(float seconds, const Surroundings& surroundings);
    void advance_slice(float seconds, int slices_left, glm::vec3 gravity, const Colliders* colliders);
    void feel_air(float substep);
    void update_velocities(float rate);
    void update_points();
    void update_normals();

    const ParticleKernels* kernels_;
    ClothSettings settings_;
    Slots slots_;
    std::vector<Edge> edges_;
    std::vector<std::uint32_t> indices_;
    float free_inverse_mass_;
    float spacing_ = 0;
    FrameFollower follower_;
    Wind wind_;

    // By slot.
    Vectors positions_{slots_};
    Vectors previous_{slots_};
    Vectors velocities_{slots_};
    Vectors facing_{slots_};
    /// For this slice: the air's velocity, and the shares of the difference that a substep takes.
    Vectors air_{slots_};
    std::vector<float> skin_drag_;
    std::vector<float> normal_drag_;
    std::vector<float> inverse_masses_;
    DistanceLimits tethers_{slots_};
    DistanceLimits second_limits_{slots_};
    bool has_second_limits_ = false;
    bool masses_changed_ = true;

    EdgeSolver stretch_;
    EdgeSolver soft_;
    ParticleContacts contacts_{slots_};
    std::optional<SelfContacts> self_contacts_;

    // By particle, as of the last slice.
    std::vector<glm::vec3> points_;
    std::vector<glm::vec3> normals_;
    /// The points, and the sums of their faces, each in a register.
    std::vector<Lanes> point_rows_;
    std::vector<Lanes> normal_rows_;
    Box bounds_;
    float top_speed_ = 0;
};

}  // namespace crumple::client
