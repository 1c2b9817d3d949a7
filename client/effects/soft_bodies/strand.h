#pragma once

#include <optional>
#include <span>
#include <vector>

#include "client/effects/common/frame_builder.h"
#include "client/effects/soft_bodies/particle_solver.h"

namespace crumple::client {

struct RopeType {
    float radius = 0.015F;
    /// Kilograms for each metre.
    float mass = 0.4F;
    /// As a cloth's.
    float bend_compliance = 1;
    float damping = 0.6F;
    float friction = 0.6F;
    /// The length that it aims to give each segment.
    float segment = 0.25F;
    Colour colour = {176, 148, 100, 255};
};

/// Throws InputError for a value that is outside its range.
void validate(const RopeType& type);

/// A run of rope that is held at both ends, at one or at neither. Only making one allocates.
class Strand {
public:
    /// Nothing for an end that is free. Each end of a strand is either always held or always free.
    struct Ends {
        std::optional<Place> first;
        std::optional<Place> last;
    };

    /// At least one end is held. It takes its shape in the first update.
    Strand(const RopeType& type, const Ends& ends, float length);
    /// The part of `whole` between two shares of its length, as it lies and moves now.
    Strand(const Strand& whole, float from, float to, const Ends& ends);

    /// Call it once the ends' bodies have moved. The rope winds in or out to `length`, and is never shorter than the
    /// way between its ends.
    void update(float seconds, const Ends& ends, float length, const Surroundings& surroundings);
    /// Adds its tube to the latest mesh, whose origin is `origin()`. Each level has fewer triangles.
    void draw(FrameBuilder& builder, std::size_t level) const;

    const Place& origin() const { return origin_; }
    /// Relative to the origin, from the first end to the last.
    std::span<const glm::vec3> points() const { return points_; }
    bool is_held_like(const Ends& ends) const {
        return holds_first_ == ends.first.has_value() && holds_last_ == ends.last.has_value();
    }

private:
    std::uint32_t segments() const { return static_cast<std::uint32_t>(points_.size() - 1); }
    void lay_out(glm::vec3 span, float length, const Surroundings& surroundings);
    void hang_between_ends(glm::vec3 span, float length);
    bool runs_through(Obstacles& obstacles, float spacing) const;
    void tie(glm::vec3 span);

    RopeType type_;
    bool holds_first_;
    bool holds_last_;
    Place origin_;
    std::vector<glm::vec3> points_;
    ParticleSolver particles_;
    /// It pays out at a limited speed, so it may lag behind the length that was asked for.
    float length_;
    float pay_out_speed_ = 0;
    /// From the first end to the last when both are held, as of the last update. Nothing before it is laid out.
    std::optional<glm::vec3> span_;
    /// Across the rope at its first end, so that the tube does not spin from frame to frame.
    glm::vec3 side_ = {};
};

}  // namespace crumple::client
