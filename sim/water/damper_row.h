#pragma once

#include "sim/dynamics/constraint.h"

namespace crumple::sim {

using Damping = Wide<Dimension<1, 0, -1>>;

/// A force that falls in step with one speed of a body, as drag, lift and thrust all do within a tick. It is solved
/// implicitly, so it is stable for a feather in a gale at any tick rate.
class DamperRow {
public:
    DamperRow() = default;
    /// It pushes the row's speed toward `rest`, with `damping` newtons for each m/s of difference.
    DamperRow(const SolverView& view, const AxisRow& row, Damping damping, Wide<Speed::Dim> rest = {})
        : row_(row), damping_(damping * view.timing().substep()), rest_(rest), first_speed_(row.speed(view)) {
        share_ = row.mass() / (row.mass() + damping_);
        impulse_ = wanted(first_speed_) * share_;
    }

    void warm_start(SolverView& view) const { row_.apply(view, impulse_); }
    void solve(SolverView& view) {
        const Impulse more = (wanted(row_.speed(view)) - impulse_) * share_;
        row_.apply(view, more);
        impulse_ += more;
    }
    /// Since the start of the tick.
    Speed speed_gained(const SolverView& view) const { return row_.speed(view) - first_speed_; }

private:
    Impulse wanted(Speed speed) const { return damping_ * (rest_ - wide(speed)); }

    AxisRow row_;
    /// For one substep.
    Mass damping_;
    Wide<Speed::Dim> rest_;
    Speed first_speed_;
    Number share_;
    Impulse impulse_;
};

/// Along a direction, at an arm from the body's centre of mass.
inline AxisRow row_through_fluid(const SolverView& view, SolverIndex body, const Offset& arm, const Direction& axis) {
    return {view, SolverIndex::kImmobile, {}, body, arm, axis};
}

}  // namespace crumple::sim
