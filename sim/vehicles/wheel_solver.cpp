#include "sim/vehicles/wheel_solver.h"

#include <algorithm>

#include "sim/dynamics/surfaces.h"
#include "sim/math/assert.h"
#include "sim/math/trigonometry.h"

namespace crumple::sim {
namespace {

/// A steeper surface is a wall, which the chassis meets.
constexpr Ratio kLeastUprightness = 0.35_ratio;
/// A damper pushes no harder beyond this speed, so a brick at 100 km/h is a jolt and not a ramp.
constexpr Speed kDamperBlowOff = 1.5_mps;
/// The bump stop holds this many times the load at rest. Under more, the chassis comes down on the ground.
constexpr int kStopLoads = 6;
/// A body under a wheel is light below this share of what the wheel carries. The wheel's whole load would drive it
/// through the floor or shoot it away, so it gets only what gives it kLightPush.
constexpr Ratio kLightShare = 0.25_ratio;
constexpr Acceleration kLightPush = 100_mps2;

// One direction of a tyre: its slip if it gave no impulse, and the slip that each unit of impulse takes away or needs.
struct Slip {
    Wide<Speed::Dim> free;
    InverseMass response;
};

struct Traction {
    Impulse forward;
    Impulse sideways;
};

// Past the limit both directions get the same extra give, which leaves the impulse opposed to the slip that remains.
Traction within_friction(Slip forward, Slip sideways, Impulse limit) {
    CRUMPLE_ASSERT(limit > Impulse{});
    constexpr int kNewtonSteps = 2;
    for (int step = 0;; ++step) {
        const Impulse x = -forward.free / forward.response;
        const Impulse y = -sideways.free / sideways.response;
        const auto square = x * x + y * y;
        if (square <= limit * limit) return {x, y};
        const Number excess = square_root(square) / limit;
        if (step == kNewtonSteps) return {x / excess, y / excess};
        const InverseMass give = (excess - 1_number) * square / (x * x / forward.response + y * y / sideways.response);
        forward.response += give;
        sideways.response += give;
    }
}

}  // namespace

WheelSolver::WheelSolver(const VehicleBuild& build, std::size_t wheel, const WheelState& state, const Body& chassis,
                         const Dynamics& dynamics, const SolverView& view)
    : axle_(&build.type.axle_of(wheel)),
      rates_(&build.axles[wheel / 2]),
      state_(state),
      tyre_(state.burst ? flattened(axle_->tyre) : axle_->tyre),
      substep_(view.timing().substep()),
      tick_(view.timing().tick()),
      last_compression_(-axle_->suspension.droop),
      push_at_rest_(rates_->load_at_rest * substep_),
      spring_(rates_->spring * substep_),
      damping_(rates_->damper * substep_),
      most_damping_(damping_ * kDamperBlowOff),
      most_stop_(push_at_rest_ * kStopLoads),
      curvature_(1_number / axle_->radius) {
    const Quat rotation = chassis.rotation * rotation_about(kAxisY, -state.pose.steer);
    const Basis basis = basis_of(rotation);
    const WorldPoint hub = chassis.origin + rotate(chassis.basis, mount_of(build.type, wheel, state));
    const Velocity velocity = chassis.velocity_at(hub);
    rolling_speed_ = dot(velocity, basis.z);
    if (!state.torn_off) {
        // The ground is that much further from a flat tyre's hub before it bears on the rim.
        const Length sink = state.burst ? axle_->radius * kFlatTyreSink : Length{};
        const Length lift = axle_->suspension.bump + axle_->radius / 2;
        const Length fall = std::max(-dot(view.timing().travel(velocity), basis.y), Length{});
        hit_ = dynamics.sweep({*rates_->tread,
                               {hub + along(basis.y, lift), rotation},
                               -basis.y,
                               lift + axle_->suspension.droop + fall,
                               StartingOverlap::kIgnore},
                              {chassis.traits.filter, chassis.id});
        if (hit_ && dot(hit_->normal, basis.y) < kLeastUprightness) hit_.reset();
        if (hit_) first_compression_ = lift - hit_->distance - sink;
    }
    if (!hit_) {
        state_.impulses = {};
        return;
    }
    on_level_ground_ = dot(hit_->normal, basis.y) > 0.95_ratio;
    make_rows(chassis, dynamics.body(hit_->body), basis, offset_between(chassis.centre, hub), view);
    rolling_speed_ = speed_over_ground(view, 1);
    grip_ = grip_of(tyre_,
                    {rolling_speed_, rolling_speed_ - to<Speed>(state.spin * axle_->radius), speed_over_ground(view, 2),
                     state.impulses.normal / substep_ / build.mean_load, hit_->material.friction});
}

void WheelSolver::make_rows(const Body& chassis, const Body& ground, const Basis& basis, const Offset& hub,
                            const SolverView& view) {
    CRUMPLE_ASSERT(hit_ && hit_->body == ground.id && ground.id != chassis.id);
    const Direction forward = direction_of(cross(basis.x, hit_->normal));
    const std::array<Direction, 3> axes{hit_->normal, forward, cross(hit_->normal, forward)};
    const Offset arm = hub + along(basis.y, first_compression_) - along(hit_->normal, axle_->radius);
    const Offset ground_arm = ground.is_static() ? Offset{} : offset_between(ground.centre, hit_->point);
    const bool is_light = ground.is_dynamic() && ground.mass.mass * 9.81_mps2 < rates_->load_at_rest * kLightShare;
    if (is_light) {
        light_rows_.emplace();
        light_limit_ = ground.mass.mass * kLightPush * substep_;
    }
    const SolverIndex under = view.index_of(ground.id);
    for (std::size_t row = 0; row < axes.size(); ++row) {
        rows_[row] = AxisRow(view, is_light ? SolverIndex::kImmobile : under, ground_arm, view.index_of(chassis.id),
                             arm, axes[row]);
        if (is_light) (*light_rows_)[row] = AxisRow(view, under, ground_arm, SolverIndex::kImmobile, {}, axes[row]);
    }
    if (!is_light && has_special_surface(ground)) {
        const SurfaceMotion surface = surface_motion(ground, chassis, view.timing());
        for (std::size_t row = 1; row < axes.size(); ++row) {
            surface_steps_[row] = dot(surface.step, axes[row]);
            surface_speeds_[row] = dot(surface.velocity, axes[row]) - surface_steps_[row] / 2;
        }
    }
    firmness_ = rows_[0].mass() / (rows_[0].mass() + damping_);
    forward_response_ = 1_number / rows_[1].mass();
    sideways_response_ = 1_number / rows_[2].mass();
}

Speed WheelSolver::speed_over_ground(const SolverView& view, std::size_t row) const {
    return rows_[row].speed(view) - surface_speeds_[row];
}

void WheelSolver::set_tread_mass(Mass mass) {
    CRUMPLE_ASSERT(mass > Mass{});
    tread_mass_ = mass;
    tread_response_ = 1_number / mass;
}

void WheelSolver::set_drive(const WheelDrive& drive) {
    inertia_ = rates_->inertia + drive.inertia;
    set_tread_mass(inertia_ * curvature_ * curvature_);
    drive_ = drive.torque * substep_ * curvature_;
    const Impulse rolling =
        std::max(state_.impulses.normal, push_at_rest_.times_power_of_two(-2)) * tyre_.rolling_resistance;
    most_brake_ = drive.brake * substep_ * curvature_ + rolling;
    least_brake_ = -most_brake_;
    if (drive.anti_lock && drive.brake > Torque{} && hit_ && abs(rolling_speed_) > 2_mps) {
        held_speed_ = rolling_speed_ * (Tuning::one() - tyre_.peak_slip);
        (rolling_speed_ > Speed{} ? most_brake_ : least_brake_) = {};
    }
}

void WheelSolver::warm_start(SolverView& view) {
    const WheelImpulses& last = state_.impulses;
    state_.spin += (drive_ + last.brake - last.forward) * tread_response_ * curvature_;
    if (!hit_) return;
    const std::array<Impulse, 3> impulses{last.normal, last.forward, last.sideways};
    for (std::size_t row = 0; row < impulses.size(); ++row) {
        surface_speeds_[row] += surface_steps_[row];
        rows_[row].apply(view, impulses[row]);
        if (light_rows_)
            (*light_rows_)[row].apply(view, impulses[row] * std::min(light_limit_ / last.normal, 1_number));
    }
}

Length WheelSolver::compression(const SolverView& view) const {
    return hit_ ? first_compression_ - to<Length>(rows_[0].moved(view)) : -axle_->suspension.droop;
}

// The stop takes the speed out and gives almost none back.
Impulse WheelSolver::least_for_stop(const SolverView& view, Length compression) const {
    // On an edge, the slope under the wheel says little about where it will be later in the tick.
    const Length gap = axle_->suspension.bump - (on_level_ground_ ? compression : first_compression_);
    if (gap > Length{} && !on_level_ground_) return {};
    const Rate allowed =
        std::min(Rate::scaled(-gap.raw * view.timing().substep_rate(), -Length::kFractionBits), wide(0.1_mps));
    const Impulse needed = state_.impulses.normal + rows_[0].mass() * (allowed - wide(rows_[0].speed(view)));
    return std::min(needed, most_stop_);
}

void WheelSolver::solve_suspension(SolverView& view, Length own, Length other) {
    if (!hit_) return;
    const Suspension& suspension = axle_->suspension;
    const auto in_travel = [&](Length length) { return std::clamp(length, -suspension.droop, suspension.bump); };
    last_compression_ = in_travel(own);
    Impulse& so_far = state_.impulses.normal;
    Impulse wanted;
    if (own > -suspension.droop) {
        const Length twist = (last_compression_ - in_travel(other)) * suspension.anti_roll / 2;
        const Impulse spring = push_at_rest_ + spring_ * (last_compression_ + twist);
        wanted = so_far + (spring - damping_ * rows_[0].speed(view) - so_far) * firmness_;
        wanted = std::min(wanted, spring + most_damping_);
    }
    wanted = std::max({wanted, least_for_stop(view, own), Impulse{}});
    rows_[0].apply(view, wanted - so_far);
    so_far = wanted;
}

void WheelSolver::solve_tyre(SolverView& view) {
    // The brake and the tyre are solved as one: taken in turn, a light wheel would pass a heavy car's push on too
    // slowly.
    WheelImpulses& so_far = state_.impulses;
    const Impulse limit = so_far.normal * grip_.friction;
    const Rate free_tread = state_.spin * axle_->radius + (so_far.forward - so_far.brake) * tread_response_;
    const bool grips = limit > Impulse{};
    Slip forward;
    Slip sideways;
    if (grips) {
        forward = {wide(speed_over_ground(view, 1)) - so_far.forward * forward_response_,
                   forward_response_ + grip_.forward_scale / limit};
        sideways = {wide(speed_over_ground(view, 2)) - so_far.sideways * sideways_response_,
                    sideways_response_ + grip_.sideways_scale / limit};
    }
    const auto traction_at = [&](Rate tread, InverseMass response) {
        return grips ? within_friction({forward.free - tread, forward.response + response}, sideways, limit)
                     : Traction{};
    };

    Impulse to_hold = tread_mass_ * (held_speed_ - free_tread);
    Traction traction;
    // Most wheels are rolling, far beyond what their brake and the ground together could hold.
    if (to_hold > least_brake_ - limit && to_hold < most_brake_ + limit) {
        traction = traction_at(held_speed_, {});
        to_hold += traction.forward;
    }
    CRUMPLE_ASSERT(least_brake_ <= most_brake_);
    so_far.brake = std::clamp(to_hold, least_brake_, most_brake_);
    Rate tread = held_speed_;
    if (so_far.brake != to_hold) {
        tread = free_tread + so_far.brake * tread_response_;
        traction = traction_at(tread, tread_response_);
        tread -= traction.forward * tread_response_;
    }
    state_.spin = tread * curvature_;
    if (!hit_) return;
    rows_[1].apply(view, traction.forward - so_far.forward);
    rows_[2].apply(view, traction.sideways - so_far.sideways);
    so_far.forward = traction.forward;
    so_far.sideways = traction.sideways;
}

WheelState WheelSolver::result() const {
    constexpr Angle kTurn = kPi * 2;
    WheelState state = state_;
    state.pose.drop = -last_compression_;
    state.pose.contact = hit_ && last_compression_ > -axle_->suspension.droop;
    state.pose.roll =
        Angle{((state.pose.roll + to<Angle>(state.spin * tick_)).raw % kTurn.raw + kTurn.raw) % kTurn.raw};
    CRUMPLE_ASSERT(state.pose.roll >= Angle{} && state.pose.roll < kTurn);
    state.ground = state.pose.contact ? hit_->body : BodyId::kNone;
    return state;
}

}  // namespace crumple::sim
