#pragma once

#include <array>
#include <span>

#include "sim/dynamics/joint_batch.h"
#include "sim/joints/joint_plan.h"
#include "sim/joints/rotors.h"

namespace crumple::sim {

/// The way of up to 16 joints of one kind into a JointBatch, and back out with the tick's result.
class JointLanes {
public:
    /// Joints of different sorts do not share a batch.
    static int sort_of(const BuiltJoint& joint);

    /// Once for a plan, on a batch that is all zeros.
    void add(JointBatch& batch, const JointPlan& plan, std::uint32_t place, const SolverView& view);
    /// Once for each round.
    void load(JointBatch& batch, const JointPlan& plan, const Rotors& rotors);
    /// A ragdoll's joints are stiffer in a round that it begins in motion, and from the time that they are jolted.
    /// `is_pinched` is by solver index.
    void stiffen_moving_limbs(JointBatch& batch, const SolverBodies& bodies, std::span<const std::uint8_t> is_pinched);
    void stiffen_enabled_limbs(JointBatch& batch) const;
    /// After each solve. What a joint could not hold is handed back at once, so that a striker pays only for its
    /// strength. Returns whether any broke.
    bool give_way_if_overloaded(JointBatch& batch, const JointPlan& plan, const SolverView& view);
    bool is_broken(std::size_t lane) const { return lanes_[lane].is_broken; }

    /// In the plan.
    std::uint32_t place(std::size_t lane) const { return lanes_[lane].place; }
    JointOutcome outcome(const JointBatch& batch, std::size_t lane, const JointPlan& plan, const Rotors& rotors,
                         const SolverBodies& bodies) const;

private:
    struct Lane {
        std::uint32_t place = 0;
        /// The lever is 2 to this power, in metres.
        int lever_power = 0;
        /// Of both bodies: their sum, and its reciprocal.
        InverseMass inverse_mass;
        Mass mass;
        bool is_broken = false;
        bool is_limb = false;
        bool may_stiffen = false;
    };

    void add_rows(JointBatch& batch, std::size_t lane, const BuiltJoint& joint, const Timing& timing) const;
    JointImpulses impulses_in(const LaneArray3& linear, const LaneArray3* angular, std::size_t lane, int power) const;

    std::array<Lane, kBatchLanes> lanes_;
    bool can_break_ = false;
    bool has_limbs_ = false;
};

}  // namespace crumple::sim
