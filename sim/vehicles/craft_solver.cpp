#include "sim/vehicles/craft_solver.h"

#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"
#include "sim/vehicles/flight_assist.h"
#include "sim/vehicles/steering.h"

namespace crumple::sim {
namespace {

/// From the surface to this depth, a foil or propeller passes from air into water.
constexpr Length kFullyUnder = 0.1_m;

// The air or water at a foil or propeller.
struct Stream {
    /// How much of it is in its own medium.
    Number share;
    Density density;
    Velocity flow;
};

Stream stream_at(const Waters& waters, const WorldPoint& point, Medium medium) {
    const std::optional<LocalWater> water = waters.around(point);
    const Number wet = water ? std::min(water->depth / kFullyUnder, 1_number) : Number{};
    if (medium == Medium::kAir) return {1_number - wet, kAirDensity};
    return water ? Stream{wet, water->def->density, water->flow} : Stream{};
}

Length height_over_ground(const Body& chassis, const Dynamics& dynamics) {
    const Length above_origin = offset_between(chassis.origin, chassis.centre).y;
    const std::optional<BodyHit> ground = dynamics.cast_ray(
        chassis.centre, -kAxisY, Flight::kHighestKnown + above_origin, {chassis.traits.filter, chassis.id});
    return ground ? std::max(ground->distance - above_origin, Length{}) : Flight::kHighestKnown;
}

}  // namespace

struct CraftSolver::Setting {
    const Body& chassis;
    const Waters& waters;
    const SolverView& view;
};

void CraftSolver::prepare(const VehicleType& type, const VehicleState& state, Tuning turn, const Surroundings& around,
                          const SolverView& view) {
    rows_.clear();
    index_ = view.index_of(state.body);
    CRUMPLE_ASSERT(index_ != SolverIndex::kImmobile);
    const Body& chassis = around.dynamics.body(state.body);
    const Setting setting{chassis, around.waters, view};
    const Speed forward_speed = dot(chassis.velocity, chassis.basis.z);
    const Tuning steer = to<Tuning>(turn * steering_share(type.steering, forward_speed));
    Vec3<Torque> torque;
    for (const Propeller& propeller : type.propellers) {
        const Tuning power = power_of(propeller, state.controls, forward_speed) * (Tuning::one() - state.engine_loss);
        torque += add_propeller(propeller, power, steer, setting);
    }
    Deflections deflections{state.controls.pitch, state.controls.roll, steer};
    if (type.flight_assist) {
        const bool is_on_wheels =
            std::ranges::any_of(state.wheels, [](const WheelState& wheel) { return wheel.pose.contact; });
        deflections = assisted(
            type, *type.flight_assist,
            {chassis, state.controls, turn, height_over_ground(chassis, around.dynamics), is_on_wheels, torque});
        if (is_on_wheels) deflections.steer = steer;
    }
    for (const Foil& foil : type.foils) add_foil(foil, deflections, setting);
}

Vec3<Torque> CraftSolver::add_propeller(const Propeller& propeller, Tuning power, Tuning turn, const Setting& setting) {
    const Body& chassis = setting.chassis;
    const WorldPoint place = chassis.pose().to_world(propeller.position);
    const Stream stream = stream_at(setting.waters, place, propeller.medium);
    const auto [sine, cosine] = sine_cosine(propeller.steer * turn);
    const Direction local = power < Tuning{} ? Direction{-sine, {}, -cosine} : Direction{sine, {}, cosine};
    const Direction push = rotate(chassis.basis, local);
    const Damping damping = propeller.thrust * abs(power) * stream.share / propeller.top_speed;
    if (damping == Damping{}) return {};
    const AxisRow row = row_through_fluid(setting.view, index_, offset_between(chassis.centre, place), push);
    const auto spent_at = wide(propeller.top_speed) + wide(dot(stream.flow, push));
    rows_.emplace_back(setting.view, row, damping, spent_at);
    return cross(propeller.position - chassis.mass.centre, local) *
           (damping * (spent_at - wide(row.speed(setting.view))));
}

void CraftSolver::add_foil(const Foil& foil, const Deflections& deflections, const Setting& setting) {
    const Body& chassis = setting.chassis;
    const WorldPoint place = chassis.pose().to_world(foil.position);
    const Stream stream = stream_at(setting.waters, place, foil.medium);
    const FoilForce force = force_on(foil, unrotate(chassis.basis, chassis.velocity_at(place) - stream.flow),
                                     stream.density * stream.share, deflections);
    if (force.per_attack == Force{}) return;
    const auto add = [&](const Direction& local, Damping damping, Wide<Speed::Dim> rest) {
        const Direction axis = rotate(chassis.basis, local);
        rows_.emplace_back(setting.view,
                           row_through_fluid(setting.view, index_, offset_between(chassis.centre, place), axis),
                           damping, rest + wide(dot(stream.flow, axis)));
    };
    // Moving toward its lift takes away angle of attack.
    add(force.lift_direction, force.per_attack / force.speed, force.speed * (force.lift / force.per_attack));
    add(force.heading, force.drag / force.speed, {});
}

void CraftSolver::warm_start(SolverView& view) const {
    if (!rows_.empty()) view.set_support(index_, Support::kCarried);
    for (const DamperRow& row : rows_) row.warm_start(view);
}

void CraftSolver::solve(SolverView& view) {
    for (DamperRow& row : rows_) row.solve(view);
}

}  // namespace crumple::sim
