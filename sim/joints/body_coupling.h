#pragma once

#include <array>

#include "sim/dynamics/solver_bodies.h"
#include "sim/joints/fine.h"

namespace crumple::sim {

/// A movement or an impulse at a joint. An impulse is divided by the pair's reduced mass, and what is angular is
/// measured at the end of the pair's lever. So all are speeds or lengths of like size, whatever the bodies.
struct JointScrew {
    FineVector linear;
    FineVector angular;
};

/// The speeds at a joint that an impulse there gives.
struct JointResponse {
    FineMatrix linear;
    FineMatrix angular;
    /// The angular speed that a linear impulse gives.
    FineMatrix mixed;
};

/// Two of the solver's bodies, of which one at least is dynamic, as they meet at a joint. Speeds are those of the
/// second relative to the first. An impulse acts on the second, and against the first.
class BodyCoupling {
public:
    /// The arms lead from each centre of mass to the joint.
    BodyCoupling(SolverBodies& bodies, std::array<SolverIndex, 2> indices, const std::array<Offset, 2>& arms);

    /// The sum of both bodies'.
    InverseMass inverse_mass() const { return inverse_mass_; }
    /// The lever is 2 to this power, in metres.
    int lever_power() const { return lever_power_; }

    /// A hard pull makes a light body quiver about its arm faster than a substep can follow, which would blow up. This
    /// makes such a body harder for the joint to turn. `pull` is the size of a substep's linear impulse.
    void steady_under(Fine pull, Fine substep);
    void set_arms(const std::array<Offset, 2>& arms);
    /// Whether a body has turned too far since then.
    bool are_arms_stale() const;
    JointResponse response() const;
    JointScrew speed() const;
    /// What turning adds to the linear speed over the next substep, on average: the arms' ends move on arcs.
    FineVector swerve(Fine substep) const;
    /// Since the start of the tick, as if the arms had been the present ones all along.
    JointScrew moved() const;
    void apply(const JointScrew& impulse);

private:
    struct Side {
        /// Null if it cannot move.
        Screw<Speed>* velocity = nullptr;
        const Screw<Displacement>* movement = nullptr;
        int scale = 0;
        /// In units of its scale.
        FineVector arm;
        Fine lever;
        /// Its turn in the tick, when the arm was set.
        Vec3<Displacement> turn_at_arm;
        /// Its part of the inverse mass, and that times its inverse inertia.
        Fine share;
        FineMatrix spin;
    };

    template <class T>
    JointScrew at_joint(const Side& side, const Screw<T>* value) const;

    std::array<Side, 2> sides_;
    InverseMass inverse_mass_;
    int lever_power_ = 0;
};

}  // namespace crumple::sim
