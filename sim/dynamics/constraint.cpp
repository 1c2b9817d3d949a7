#include "sim/dynamics/constraint.h"

#include "sim/dynamics/body_store.h"
#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

std::uint32_t at(SolverIndex index) { return static_cast<std::uint32_t>(index); }

int scale_of(const SolverBodies& bodies, SolverIndex index) {
    CRUMPLE_ASSERT(at(index) < bodies.size());
    constexpr int kLargestScale = 12;
    return index == SolverIndex::kImmobile ? kLargestScale : bodies.bodies[at(index)]->build.scale;
}

}  // namespace

const Body* SolverView::find(BodyId id) const { return store_.find(id); }

SolverIndex SolverView::index_of(BodyId id) const {
    const Body* body = store_.find(id);
    if (body == nullptr || body->asleep) return SolverIndex::kImmobile;
    CRUMPLE_ASSERT(bodies_.bodies[store_.sweep_of(slot_of(id)).solver_index] == body);
    return SolverIndex{bodies_.claimed.emplace_back(store_.sweep_of(slot_of(id)).solver_index)};
}

Vec3<Displacement> SolverView::translation(SolverIndex index) const {
    CRUMPLE_ASSERT(at(index) < bodies_.size());
    return bodies_.movements[at(index)].linear;
}

Vec3<Angle> SolverView::turn(SolverIndex index) const {
    return rescaled<Angle>(bodies_.movements[at(index)].angular, -scale_of(bodies_, index));
}

AxisRow::Side AxisRow::make_side(const SolverView& view, SolverIndex index, const Vec3<Ratio>& torque) {
    CRUMPLE_ASSERT(at(index) < view.bodies_.size());
    return {at(index), torque, view.bodies_.inverse_inertias[at(index)].times(torque),
            view.bodies_.inverse_masses[at(index)]};
}

AxisRow::Side AxisRow::make_side(const SolverView& view, const End& end, const Direction& axis) {
    if (end.index == SolverIndex::kImmobile) return {};
    const Vec3<Ratio> torque = scaled_arm(cross(end.arm, axis), scale_of(view.bodies_, end.index));
    return {at(end.index), torque, end.inverse_inertia.times(torque), view.bodies_.inverse_masses[at(end.index)]};
}

AxisRow::AxisRow(const SolverView& view, SolverIndex a, const Offset& arm_a, SolverIndex b, const Offset& arm_b,
                 const Direction& axis)
    : AxisRow(view, {a, arm_a, view.bodies_.inverse_inertias[at(a)]}, {b, arm_b, view.bodies_.inverse_inertias[at(b)]},
              axis) {}

AxisRow::AxisRow(const SolverView& view, const End& a, const End& b, const Direction& axis)
    : axis_(axis), a_(make_side(view, a, axis)), b_(make_side(view, b, axis)) {
    const InverseMass response = coupling(*this);
    if (response > InverseMass{}) mass_ = 1_number / response;
}

AxisRow AxisRow::about(const SolverView& view, SolverIndex a, SolverIndex b, const Direction& axis) {
    const int scale_a = scale_of(view.bodies_, a);
    const int scale_b = scale_of(view.bodies_, b);
    const int scale = std::min(scale_a, scale_b);
    AxisRow row;
    row.lever_ = scale_length(scale);
    row.a_ = make_side(view, a, rescaled<Ratio>(axis, scale - scale_a));
    row.b_ = make_side(view, b, rescaled<Ratio>(axis, scale - scale_b));
    const InverseMass response = row.coupling(row);
    if (response > InverseMass{}) row.mass_ = 1_number / response;
    return row;
}

InverseMass AxisRow::coupling(const AxisRow& other) const {
    CRUMPLE_ASSERT(a_.index == other.a_.index && b_.index == other.b_.index);
    const InverseInertia linear = to<InverseInertia>(dot(axis_, other.axis_));
    return a_.inverse_mass * (linear + dot(other.a_.spin, a_.torque)) +
           b_.inverse_mass * (linear + dot(other.b_.spin, b_.torque));
}

template <class T>
T AxisRow::project(const std::vector<Screw<T>>& values) const {
    CRUMPLE_ASSERT(a_.index < values.size() && b_.index < values.size());
    const Screw<T>& a = values[a_.index];
    const Screw<T>& b = values[b_.index];
    return dot(b.linear - a.linear, axis_) + dot(b.angular, b_.torque) - dot(a.angular, a_.torque);
}

Speed AxisRow::speed(const SolverView& view) const { return project(view.bodies_.velocities); }

Displacement AxisRow::moved(const SolverView& view) const { return project(view.bodies_.movements); }

void AxisRow::apply(SolverView& view, Impulse impulse) const {
    const auto push = [&](const Side& side, Impulse amount) {
        if (side.index < view.bodies_.first_dynamic) return;
        // With finer steps than a Speed, because spin multiplies it.
        using Change = Fixed<Speed::Dim, std::int64_t, 32>;
        constexpr Change kLimit = Change::of(2'000);
        const Change change = std::clamp(to<Change>(amount * side.inverse_mass), -kLimit, kLimit);
        Screw<Speed>& velocity = view.bodies_.velocities[side.index];
        velocity.linear += view.bodies_.locks[side.index].taken_from(to<Speed>(along(axis_, change)));
        velocity.angular += to<Speed>(Vec3<Change>{change * side.spin.x, change * side.spin.y, change * side.spin.z});
    };
    push(a_, -impulse);
    push(b_, impulse);
}

Softness Softness::of_frequency(Frequency hertz, Number damping_ratio, Duration substep) {
    CRUMPLE_ASSERT(hertz > Frequency{} && damping_ratio >= Number{});
    const Frequency omega = hertz * kPi * 2;
    return of_spring(1_kg * omega * omega, 1_kg * omega * damping_ratio * 2, 1_kg, substep);
}

Softness Softness::of_spring(Wide<Dimension<1, 0, -2>> stiffness, Wide<Dimension<1, 0, -1>> damping, Mass mass,
                             Duration substep) {
    CRUMPLE_ASSERT(substep > Duration{} && mass >= Mass{});
    const auto resistance = damping + stiffness * substep;
    const Mass firmness = resistance * substep;
    return {stiffness / resistance, firmness / (mass + firmness), mass / (mass + firmness)};
}

}  // namespace crumple::sim
