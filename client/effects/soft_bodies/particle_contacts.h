#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "client/effects/common/colliders.h"
#include "client/effects/soft_bodies/edge_solver.h"
#include "client/effects/soft_bodies/lanes.h"
#include "client/math/vectors.h"

namespace crumple::client {

/// Keeps particles out of colliders. Once in each slice of time, a particle finds the plane of each surface near it,
/// and then the substeps only have to keep it on the right side of those.
class ParticleContacts {
public:
    struct Slice {
        /// By particle.
        std::span<const glm::vec3> points;
        /// The edges along the weave, and the length of the longest.
        std::span<const Edge> edges;
        float spacing = 0;
        /// By slot.
        VectorView velocities;
        std::span<const float> inverse_masses;
        std::span<const float> distances_from_pins;
        glm::vec3 frame_velocity = {};
        float seconds = 0;
        /// From the slice's start until the colliders are where they are given.
        float seconds_left = 0;
        /// How far particles stay from surfaces.
        float clearance = 0;
        /// A rope passes through a shape that one of its held ends is buried in.
        bool is_rope = false;
        /// Of all the particles.
        Box bounds;
        float top_speed = 0;
    };

    explicit ParticleContacts(const Slots& slots);

    void clear() { contacts_.clear(); }
    void find(const Colliders& colliders, const Slice& slice);
    void solve(VectorView positions, VectorView previous, float substep, float friction);

private:
    struct Contact {
        glm::vec3 normal;
        /// Of the surface, relative to the frame.
        glm::vec3 velocity;
        std::uint32_t particle;
        std::uint32_t slot;
        float distance;
        /// The particle stays where dot(normal, position) is at least this, which rises at `rate`.
        float level = 0;
        float rate = 0;
    };

    void free_the_snagged(const Slice& slice);
    bool buries_an_end(const Colliders::Shape& shape, const Slice& slice) const;
    void find_on(const Colliders::Shape& shape, const Slice& slice);
    void unthread(std::size_t first_contact, const Slice& slice);

    Slots slots_;
    std::vector<Contact> contacts_;
    /// Whether any has pushed its particle since they were found.
    bool has_pushed_ = false;
    // By particle.
    std::vector<std::uint32_t> slot_of_;
    std::vector<std::uint32_t> latest_contact_;
    std::vector<float> ghost_seconds_;
};

/// Keeps a cloth's particles apart, as balls that are too large to slip through its cells.
class SelfContacts {
public:
    /// `spacing` is the longest edge along the weave.
    SelfContacts(std::span<const glm::vec3> rest, float spacing);

    /// Lists the pairs that might meet in the next slice of time. `points` is by particle.
    void find(std::span<const glm::vec3> points, const Box& bounds, const Slots& slots);
    void solve(VectorView positions, std::span<const float> inverse_masses) const;

private:
    std::vector<glm::vec3> rest_;
    float distance_;
    /// Each particle's place along the cloth's longest side, and its number.
    std::vector<std::pair<float, std::uint32_t>> order_;
    /// Of slots.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_;
};

}  // namespace crumple::client
