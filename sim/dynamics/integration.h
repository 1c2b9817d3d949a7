// The way of a body into the solver's arrays, and back out with the tick's result.
#pragma once

#include <vector>

#include "sim/dynamics/body_manager.h"
#include "sim/dynamics/colouring.h"

namespace crumple::sim {

/// Fills the arrays for the bodies that are listed.
void load_bodies(BodyManager& manager, SolverBodies& bodies);

/// Moves the bodies by the solver's result, and brings their proxies and hashes up to date.
class Integrator {
public:
    explicit Integrator(BodyManager& manager) : manager_(manager) {}

    /// Finds the bodies that nothing held in this tick, and puts them on the exact parabola of free fall.
    void correct_free_flight(SolverBodies& bodies, std::span<const ContactEntry> contacts);
    void move_bodies(SolverBodies& bodies);

private:
    struct Outcome {
        std::uint64_t hash_change = 0;
        bool saturated = false;
        bool needs_new_proxy = false;
    };

    Outcome move_body(SolverBodies& bodies, std::size_t index) const;

    BodyManager& manager_;
    std::vector<std::uint8_t> has_contact_;
    std::vector<Outcome> outcomes_;
    std::vector<Body*> outgrown_;
};

}  // namespace crumple::sim
