#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "client/effects/particles/contacts.h"
#include "client/effects/particles/frame_follower.h"
#include "client/effects/particles/leashes.h"
#include "client/effects/particles/self_contacts.h"
#include "client/effects/particles/wind.h"

namespace crumple::client {

/// Particles and their edges at rest, in their own frame.
struct ParticleGraph {
    std::vector<Float4> points;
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
void sum_face_normals(std::span<const Float4> points, std::span<const std::uint32_t> indices,
                      std::span<Float4> normals);

/// The Verlet particles of a cloth or a rope. They are in the world's axes, relative to the frame that they hang from.
/// Only the constructor allocates.
class ParticleSolver {
public:
    /// Each particle has a tether, which leads to a pin, and may have a second leash.
    enum class Leash : std::uint8_t { kTether, kSecond };

    ParticleSolver(const ParticleGraph& graph, const ClothSettings& settings, const Frame& frame);

    /// Edges and colliders cannot move a pinned particle. Give it a tether with no length.
    void set_pinned(std::uint32_t particle, bool pinned);
    bool is_pinned(std::uint32_t particle) const { return inverse_masses_[slots_.of(particle)] == 0; }
    /// Ties a particle to an anchor that is now at `anchor`.
    void tie(Leash leash, std::uint32_t particle, Float4 anchor, float length);
    /// The anchor gets to this point of the frame during the next update.
    void lead(Leash leash, std::uint32_t particle, Float4 target);
    /// Gives every edge along the weave this length, and every other edge twice that.
    void set_spacing(float spacing);
    /// Puts the particles here. Tie them again afterwards.
    void place(std::span<const Float4> points, std::span<const Float4> velocities);

    /// Moves on by `seconds`, while the frame moves to `frame`.
    void update(float seconds, const Frame& frame, const Surroundings& surroundings);
    /// Goes to `frame` as it hangs, and feels nothing.
    void carry(const Frame& frame) { turn(follower_.jump(frame)); }
    /// Takes over the frame, with its motion and its wind, from a solver that this one replaces.
    void succeed(const ParticleSolver& other);

    const Frame& frame() const { return follower_.frame(); }
    std::span<const Float4> points() const { return std::span(points_).first(slots_.particles); }
    std::span<const Float4> normals() const { return std::span(normals_).first(slots_.particles); }
    Float4 velocity(std::uint32_t particle) const { return velocities_.get(slots_.of(particle)); }
    const Box& bounds() const { return bounds_; }

private:
    Leashes& leashes(Leash leash);
    void turn(Float4 rotation);
    void advance(float seconds, const Surroundings& surroundings);
    void advance_slice(float seconds, int slices_left, Float4 gravity, const Colliders* colliders);
    void feel_air(float substep);
    void predict(float substep, Float4 gravity);
    void update_velocities(float rate);
    void update_points();
    void update_normals();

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
    Leashes tethers_{slots_};
    Leashes second_leashes_{slots_};
    bool has_second_leashes_ = false;
    bool masses_changed_ = true;

    EdgeSolver stretch_;
    EdgeSolver soft_;
    ParticleContacts contacts_{slots_};
    std::optional<SelfContacts> self_contacts_;

    // By particle, as of the last slice.
    std::vector<Float4> points_;
    std::vector<Float4> normals_;
    Box bounds_;
    float top_speed_ = 0;
};

}  // namespace crumple::client
