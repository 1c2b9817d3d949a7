#pragma once

#include <span>
#include <vector>

#include "sim/dynamics/solver_bodies.h"
#include "sim/joints/rotors.h"

namespace crumple::sim {

/// Keeps the books on the energy of a mechanism, and takes back whatever its joints have added.
///
/// A substep follows a mechanism only while its bodies turn by a small angle in it. A light link that is whipped by
/// heavy ones can turn by radians, and the errors of that can feed on themselves.
///
/// With a steady force F and a substep h, the solver keeps the kinetic and potential energy plus h F . v / 2. So if all
/// but the joints give an impulse P in a substep, in which the velocity goes from v to v' and the body moves at m, the
/// joints have added the change of kinetic energy, less P . m, plus P . (v' - v) / 2.
class EnergyGuard {
public:
    /// As a round begins, for all of the mechanism's dynamic bodies. `is_anchored` if a joint holds it to any other.
    void begin(std::span<const std::uint32_t> indices, bool is_anchored, const SolverBodies& bodies,
               const Rotors& rotors);
    /// The velocities have changed since the last call, because of anything but the joints; or because of them.
    void note_others(const SolverBodies& bodies);
    void note_own(const SolverBodies& bodies);
    /// The bodies have moved, and then have turned.
    void note_move();
    void note_turn(const SolverBodies& bodies, const Rotors& rotors);
    /// As a substep ends. `supplied` is at least the work of the mechanism's motors, springs and moving anchors.
    void settle(Energy supplied, SolverBodies& bodies);

private:
    /// A velocity, and a spin at the body's scale along its principal axes.
    struct Motion {
        Velocity linear;
        Velocity angular;

        Motion operator+(const Motion& other) const { return {linear + other.linear, angular + other.angular}; }
        Motion operator-(const Motion& other) const { return {linear - other.linear, angular - other.angular}; }
    };

    struct Account {
        std::uint32_t index = 0;
        Mass mass;
        /// Its inertias, over the square of its scale.
        Vec3<Mass> spin_masses;
        Basis axes;
        /// As the substep began, as it moved, and when last seen; and what others have added in the substep.
        Motion start;
        Motion moved;
        Motion seen;
        Motion added;

        Motion read(const SolverBodies& bodies) const;
        Energy product(const Motion& a, const Motion& b) const;
    };

    void slow_down(Energy excess, SolverBodies& bodies);

    std::vector<Account> accounts_;
    bool is_anchored_ = false;
    /// What the joints have taken away in this tick. They may give it back.
    Energy credit_;
};

}  // namespace crumple::sim
