#pragma once

#include <vector>

#include "sim/dynamics/body_manager.h"
#include "sim/dynamics/solver_bodies.h"

namespace crumple::sim {

/// Contacts are found from the velocities at the start of a tick, so they miss a body that is struck or set spinning
/// within it. This cuts such a body's movement short before its core would enter something. It meets that thing
/// in the next tick.
class TunnelGuard {
public:
    struct Cut {
        /// Of the movement, which is kept.
        Ratio fraction = Ratio::one();
        /// Of the surface, if the body is to lose its speed towards it.
        Direction normal;

        /// Straight out of that surface: what takes the end of the whole movement back to where it may be.
        Offset retreat;

        friend auto operator<=>(const Cut&, const Cut&) = default;
    };

    explicit TunnelGuard(BodyManager& manager) : manager_(manager) {}

    void shorten_movements(SolverBodies& bodies);

private:
    /// How far a body's movement is from what its contacts were found for.
    enum class Course : std::uint8_t { kClear, kNeedsCheck, kSurprising };

    bool is_sunk_in_level(const Body& body, const Offset& movement) const;
    Course course_of(const Body& body, const Offset& movement) const;
    void warn_followers(const Body& body, const Offset& movement);
    Cut find_cut(const SolverBodies& bodies, const Body& body, const Offset& movement) const;

    void hold_back_ragdoll(SolverBodies& bodies, const Body& limb);

    BodyManager& manager_;
    std::vector<Course> courses_;
    std::vector<Cut> cuts_;
    /// Solver indices.
    std::vector<std::uint32_t> limbs_;
};

}  // namespace crumple::sim
