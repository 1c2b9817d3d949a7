#pragma once

#include "client/math/vectors.h"
#include "crumple/client_types.h"
#include "sim/core/structure.h"

namespace crumple::client {

/// Puts a body where a state track has it, standing still.
void place_body(const sim::BodyMotion& motion, Body& body);

/// The way of a body from one recorded tick to the next.
class BodyMove {
public:
    /// From where `body` is shown. `pivot` is the one that `next` places, which a break may have moved.
    BodyMove(const Body& body, const sim::BodyMotion& next, const sim::Offset& pivot, int tick_rate);

    sim::BodyId body() const { return body_; }
    /// `share` is from 0 to 1. It also sets the velocities, which a state track leaves out.
    void show(double share, Body& body) const;

private:
    sim::BodyId body_;
    float tick_rate_;
    Place from_position_;
    glm::vec3 shift_{};
    glm::quat from_rotation_;
    glm::quat to_rotation_;
    std::vector<Wheel> from_wheels_;
    std::vector<Wheel> to_wheels_;
};

}  // namespace crumple::client
