#pragma once

#include <vector>

#include "sim/joints/rotors.h"

namespace crumple::sim {

/// The reinforcing bars in what has fallen. They are springs that hold nothing up, and a heap has hundreds. So they are
/// solved in turn, a row each, at a tenth of the cost of a JointGroup.
class RubbleBars {
public:
    void prepare(const JointPlan& plan, const SolverView& view);
    void warm_start(const JointPlan& plan, const Rotors& rotors, SolverView& view);
    /// In the biased pass alone, as for any spring.
    void solve(SolverView& view);
    /// In the order of the plan's rubble_bars().
    JointOutcome outcome(std::size_t index) const;

private:
    struct Bar {
        const BuiltJoint* joint = nullptr;
        /// The stiffness times the substep, and the `f` of a Softness.
        Wide<Dimension<1, 0, -1>> spring;
        Mass firmness;
        /// The most that it can pass on in a tick.
        Impulse strength;

        /// As the substep began.
        Direction axis;
        AxisRow row;
        Length stretch;

        /// Of this substep, and of those that are over.
        Impulse impulse;
        Impulse spent;
        bool is_broken = false;
    };

    std::vector<Bar> bars_;
};

}  // namespace crumple::sim
