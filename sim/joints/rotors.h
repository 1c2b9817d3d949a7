#pragma once

#include <vector>

#include "sim/dynamics/joint_batch.h"
#include "sim/joints/joint_plan.h"

namespace crumple::sim {

/// The bodies that have joints, as they turn through the substeps of a round. See joint_batch.h.
class Rotors {
public:
    void prepare(const JointPlan& plan, const SolverView& view);
    void run(JointKernels::RotorPass* pass, const SolverView& view);
    /// Hands the solver their rotations, after the last substep.
    void finish(const SolverView& view) const;

    /// All by solver index. Index 0 stands for what cannot move.
    RotorPose* poses() { return poses_.data(); }
    const RotorPose& pose(std::uint32_t body) const { return poses_[body]; }
    const Quat& rotation(std::uint32_t body) const { return poses_[body].rotation; }
    /// As the tick began.
    const Quat& first_rotation(std::uint32_t body) const { return starts_[body].rotation; }
    const Vec3<InverseInertia>& inverse_inertia(std::uint32_t body) const { return starts_[body].inverse_inertia; }
    /// From the first body's centre to the second's, as the tick began. An end that cannot move is its own centre.
    Vec3<Coordinate> offset_across(const PlannedJoint& joint) const {
        const auto centre = [&](const PlannedEnd& end) {
            return end.body == 0 ? joint.anchor : starts_[end.body].centre;
        };
        return centre(joint.ends[1]) - centre(joint.ends[0]);
    }
    /// Of a joint's second frame within its first, as the tick began.
    Quat first_turn(const PlannedJoint& joint) const;

private:
    struct Start {
        WorldPoint centre;
        Quat rotation;
        Vec3<InverseInertia> inverse_inertia;
    };

    void fill_batch(std::size_t index, const JointPlan& plan, const SolverView& view);

    std::vector<RotorBatch> batches_;
    std::vector<RotorPose> poses_;
    std::vector<Start> starts_;
    std::vector<Impulse> pulls_;
};

}  // namespace crumple::sim
