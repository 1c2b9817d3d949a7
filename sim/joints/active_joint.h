#pragma once

#include "sim/joints/joint_layout.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

/// One joint with an awake body, through one round of solving. It leaves the joint itself as it is.
class ActiveJoint {
public:
    /// One end as the tick begins. An end that cannot move has its centre at the joint.
    struct End {
        SolverIndex index = SolverIndex::kImmobile;
        WorldPoint centre;
        Offset arm;
        Quat frame;
    };

    ActiveJoint(BuiltJoint& joint, const std::array<End, 2>& ends, const SolverView& view, Duration substep,
                RowSoftness firmness);

    BuiltJoint& joint() const { return *joint_; }
    SolverIndex index(std::size_t end) const { return ends_[end].index; }
    bool is_at_a_limit() const { return rows_.is_at_a_limit(); }

    void warm_start();
    /// Call once the bodies have moved in a substep.
    void follow(const SolverView& view);
    /// Returns about how much it changed the speed of its lighter body.
    Fine solve(SolvePass pass);
    /// Call as each substep ends.
    void finish_substep();

    JointImpulses impulses() const;
    JointLoad load() const;

private:
    void aim(const SolverView& view);
    void give_way_if_overloaded();
    /// What a JointScrew's linear impulses are counted in.
    Impulse linear_unit() const { return Speed::one() / coupling_.inverse_mass(); }

    BuiltJoint* joint_;
    std::array<End, 2> ends_;
    BodyCoupling coupling_;
    JointRows rows_;
    JointScales scales_;
    Fine substep_;
    /// What the rows have been told of.
    JointScrew moved_;
    int substeps_ = 0;
    /// Unless the last substep has shown otherwise. Only a joint that holds its point allows for it.
    bool is_turning_fast_ = false;

    /// The impulse of the substeps that are over, and how large it may get.
    JointScrew spent_;
    Fine linear_budget_ = Fine::largest();
    Fine angular_budget_ = Fine::largest();
    bool broke_ = false;
};

}  // namespace crumple::sim
