#pragma once

#include <vector>

#include "sim/joints/active_joint.h"

namespace crumple::sim {

/// Solves the joints of the bodies that are awake, in order of id.
class JointSolver final : public SubstepConstraint {
public:
    JointSolver(JointSet& set, const Timing& timing);

    void prepare(const SolverView& view) override;
    void warm_start(SolverView& view) override;
    void solve(SolverView& view, SolvePass pass) override;
    void commit() override;

    /// Call it when a joint comes, goes or moves to another body.
    void forget_joints() {
        tied_.clear();
        awake_.clear();
    }

private:
    void list_awake_joints(const SolverBodies& bodies);
    /// Returns whether it jolted a body.
    bool solve_one(std::size_t index, SolvePass pass);

    JointSet& set_;
    Duration substep_;
    RowSoftness between_dynamic_;
    RowSoftness against_immobile_;
    /// The awake bodies that are tied to something, now and when `awake_` was last listed.
    std::vector<BodyId> tied_now_;
    std::vector<BodyId> tied_;
    std::vector<BuiltJoint*> awake_;
    std::vector<ActiveJoint> active_;

    /// Counts the solves of a round. It is noted for each joint's latest solve, and for each body's latest jolt.
    std::uint32_t clock_ = 0;
    std::vector<std::uint32_t> solved_at_;
    std::vector<std::uint32_t> jolted_at_;
    /// For each joint, whether its latest solve changed little.
    std::vector<std::uint8_t> is_calm_;
    int substeps_left_ = 0;
    std::uint32_t first_dynamic_ = 0;
};

}  // namespace crumple::sim
