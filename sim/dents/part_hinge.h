#pragma once

#include <array>

#include "sim/dents/dent_state.h"
#include "sim/dynamics/constraint.h"

namespace crumple::sim {

/// One open part through one round of solving. It works on a copy of the state.
class PartHingeSolver {
public:
    PartHingeSolver(const OpenHinge& state, const Body& owner, const Body& part, const SolverView& view);

    void warm_start(SolverView& view) const;
    void solve(SolverView& view, SolvePass pass);

    const OpenHinge& state() const { return state_; }
    /// Whether the last substep pulled harder than the hinge can bear.
    bool is_overloaded() const;
    /// Whether it swung shut in this tick, fast enough to latch.
    bool has_slammed() const { return has_slammed_; }

private:
    // The first three rows hold the pin in place, and the next two hold its direction.
    static constexpr std::size_t kStop = 5;
    static constexpr std::size_t kFriction = 6;

    void set_impulse(SolverView& view, std::size_t row, Impulse impulse);

    OpenHinge state_;
    std::array<AxisRow, OpenHinge::kRows> rows_;
    /// At the start of the tick. The stop's is the gap to the nearer end of the swing.
    std::array<Wide<Metres>, OpenHinge::kRows> errors_;
    Duration substep_;
    Softness softness_;
    Impulse friction_;
    bool is_slamming_ = false;
    bool has_slammed_ = false;
};

}  // namespace crumple::sim
