#include "sim/dents/part_hinge.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {

PartHingeSolver::PartHingeSolver(const OpenHinge& state, const Body& owner, const Body& part, const SolverView& view)
    : state_(state),
      substep_(view.timing().substep()),
      softness_(Softness::of_frequency(Frequency::of(40), 2_number, substep_)) {
    CRUMPLE_ASSERT(state.owner == owner.id && state.part == part.id);
    // A shut part has its owner's frame, so the hinge has the same place in both.
    const PartHinge& hinge = state.hinge;
    const SolverIndex a = view.index_of(owner.id);
    const SolverIndex b = view.index_of(part.id);
    const WorldPoint pin_a = owner.origin + rotate(owner.basis, hinge.position);
    const WorldPoint pin_b = part.origin + rotate(part.basis, hinge.position);
    const Offset apart = offset_between(pin_a, pin_b);
    for (int axis = 0; axis < 3; ++axis) {
        rows_[axis] = AxisRow(view, a, offset_between(owner.centre, pin_a), b, offset_between(part.centre, pin_b),
                              owner.basis[axis]);
        errors_[axis] = dot(wide(apart), owner.basis[axis]);
    }

    const Direction axis = rotate(owner.basis, hinge.axis);
    const Direction shut = rotate(owner.basis, perpendicular(hinge.axis));
    const Direction open = cross(axis, shut);
    const Direction tilt = cross(axis, rotate(part.basis, hinge.axis));
    for (const auto& [row, about] : {std::pair{3, shut}, {4, open}}) {
        rows_[row] = AxisRow::about(view, a, b, about);
        errors_[row] = rows_[row].lever() * dot(tilt, about);
    }

    const Direction now = rotate(part.basis, perpendicular(hinge.axis));
    const Angle angle = arc_tangent(dot(now, open), dot(now, shut));
    const bool is_nearer_shut = angle < hinge.limit / 2;
    rows_[kStop] = AxisRow::about(view, a, b, is_nearer_shut ? axis : -axis);
    errors_[kStop] = rows_[kStop].lever() * (is_nearer_shut ? angle : hinge.limit - angle);
    rows_[kFriction] = AxisRow::about(view, a, b, axis);
    // Enough to bring a swinging door to rest, and too little to hold a lid up.
    friction_ = part.mass.mass * part.build.radius * 0.4_mps2 * substep_ / rows_[kFriction].lever();
    const AngularSpeed closing = dot(owner.angular_velocity - part.angular_velocity, axis);
    is_slamming_ = hinge.latch_speed > AngularSpeed{} && closing >= hinge.latch_speed && is_nearer_shut;
}

void PartHingeSolver::warm_start(SolverView& view) const {
    for (std::size_t row = 0; row < rows_.size(); ++row) rows_[row].apply(view, state_.impulses[row]);
}

void PartHingeSolver::set_impulse(SolverView& view, std::size_t row, Impulse impulse) {
    CRUMPLE_ASSERT(row < rows_.size());
    CRUMPLE_ASSERT(row != kStop || impulse >= Impulse{});
    rows_[row].apply(view, impulse - state_.impulses[row]);
    state_.impulses[row] = impulse;
}

void PartHingeSolver::solve(SolverView& view, SolvePass pass) {
    const Softness softness = pass == SolvePass::kBiased ? softness_ : Softness{};
    const AxisRow& swing = rows_[kFriction];
    set_impulse(view, kFriction,
                std::clamp(state_.impulses[kFriction] - swing.mass() * swing.speed(view), -friction_, friction_));
    // The pin comes last, since it matters most.
    for (std::size_t row = kStop + 1; row-- > 0;) {
        const AxisRow& along = rows_[row];
        const Wide<Metres> error = errors_[row] + wide(along.moved(view));
        const Impulse so_far = state_.impulses[row];
        const Softness& rule = row == kStop && error > Wide<Metres>{} ? Softness{1_number / substep_} : softness;
        const Impulse wanted = so_far + rule.correction(along.mass(), along.speed(view), error, so_far);
        set_impulse(view, row, row == kStop ? std::max(wanted, Impulse{}) : wanted);
    }
    has_slammed_ = has_slammed_ || (is_slamming_ && state_.impulses[kStop] > Impulse{});
}

bool PartHingeSolver::is_overloaded() const {
    return length(Vec3<Impulse>{state_.impulses[0], state_.impulses[1], state_.impulses[2]}) >
           state_.hinge.strength * substep_;
}

}  // namespace crumple::sim
