#include "sim/vehicles/vehicle_solver.h"

#include <algorithm>

#include "sim/math/assert.h"
#include "sim/vehicles/steering.h"

namespace crumple::sim {
namespace {

/// A jammed wheel would hold the whole vehicle against this, which no tyre can.
constexpr Acceleration kJamHold = 100_mps2;

// What jams a wheel has broken its shaft too.
bool is_out_of_drive(const WheelState& wheel) { return wheel.torn_off || wheel.jammed; }

}  // namespace

void VehicleSolver::prepare(const VehicleBuild& build, const VehicleState& state, const Surroundings& around,
                            const SolverView& view) {
    const VehicleType& type = build.type;
    CRUMPLE_ASSERT(state.wheels.size() == type.wheel_count() && state.locks.size() == type.wheel_count());
    const Body& chassis = around.dynamics.body(state.body);
    const Speed forward_speed = dot(chassis.velocity, chassis.basis.z);
    turn_ = turn_toward(type.steering, state.turn, state.controls.steer, view.timing().tick());
    craft_.prepare(type, state, turn_, around, view);
    wheels_.clear();
    locks_.clear();
    tracks_.reset();
    for (std::size_t index = 0; index < state.wheels.size(); ++index) {
        WheelState wheel = state.wheels[index];
        wheel.pose.steer = steer_angle(type, index, turn_, forward_speed) + wheel.bend;
        wheels_.emplace_back(build, index, wheel, chassis, around.dynamics, view);
    }

    powertrain_ = state.powertrain;
    const PowertrainOutput output = run_powertrain(type, powertrain_, state.controls,
                                                   load_on_engine(build, state, forward_speed), view.timing().tick());
    for (std::size_t index = 0; index < wheels_.size(); ++index) {
        const Axle& axle = type.axle_of(index);
        const Number share = build.axles[index / 2].drive_share;
        const Torque handbrake = state.controls.handbrake ? axle.handbrake : Torque{};
        WheelDrive drive{output.torque * share, output.inertia * share, axle.brake * output.brake + handbrake,
                         type.anti_lock && handbrake == Torque{}};
        // A bare hub is held, or an open differential would send everything to it.
        if (state.wheels[index].torn_off && !type.tracks) drive = {.brake = axle.brake};
        if (state.wheels[index].jammed) drive = {.brake = build.type.mass * kJamHold * axle.radius};
        wheels_[index].set_drive(drive);
    }
    if (!type.tracks) return add_locks(build, state, output.torque, view.timing().substep());
    tracks_.emplace(*type.tracks, wheels_, turn_ * steering_share(type.steering, forward_speed),
                    Tuning::one() - state.engine_loss, state.locks.front() / 1_m, view.timing().substep());
}

PowertrainLoad VehicleSolver::load_on_engine(const VehicleBuild& build, const VehicleState& state,
                                             Speed forward_speed) const {
    PowertrainLoad load{.forward_speed = forward_speed};
    Number driven;
    Frequency allowed_slip;
    for (std::size_t index = 0; index < wheels_.size(); ++index) {
        const Axle& axle = build.type.axle_of(index);
        const Number share = build.axles[index / 2].drive_share;
        if (share == Number{} || is_out_of_drive(state.wheels[index])) continue;
        driven += share;
        load.spin += wheels_[index].spin() * share;
        load.rolling_spin += wheels_[index].rolling_speed() * share / axle.radius;
        allowed_slip += (abs(wheels_[index].rolling_speed()) * axle.tyre.peak_slip + 1_mps) * share / axle.radius;
    }
    load.available = Tuning::one() - state.engine_loss;
    if (build.type.traction_control) {
        const Number slip = (abs(load.spin) - abs(load.rolling_spin)) / allowed_slip;
        load.available = load.available * to<Tuning>(std::clamp(2_number - slip, Number{}, 1_number));
    }
    load.spin = load.spin / driven;
    load.rolling_spin = load.rolling_spin / driven;
    return load;
}

void VehicleSolver::add_locks(const VehicleBuild& build, const VehicleState& state, Torque torque, Duration substep) {
    const auto add = [&](const Differential& differential, Torque through, Lock lock) {
        if (differential.kind == DifferentialKind::kOpen) return;
        for (int wheel = 0; wheel < lock.wheels; ++wheel) {
            for (const std::size_t run : {lock.first, lock.second}) {
                if (is_out_of_drive(state.wheels[run + wheel])) return;
            }
        }
        lock.limit = differential.kind == DifferentialKind::kLocked
                         ? AngularImpulse::largest()
                         : (differential.preload + abs(through) * differential.lock) * substep / 2;
        CRUMPLE_ASSERT(lock.place < state.locks.size());
        lock.impulse = state.locks[lock.place];
        locks_.push_back(lock);
    };
    std::optional<std::size_t> last_driven;
    for (std::size_t left = 0; left < wheels_.size(); left += 2) {
        const Number share = build.axles[left / 2].drive_share;
        add(build.type.axle_of(left).differential, torque * share * 2, {left, left, left + 1, 1});
        if (share == Number{}) continue;
        if (last_driven) add(build.type.centre_differential, torque, {*last_driven + 1, *last_driven, left, 2});
        last_driven = left;
    }
}

void VehicleSolver::pull(const Lock& lock, AngularImpulse impulse) {
    CRUMPLE_ASSERT(lock.first + lock.wheels <= lock.second && lock.second + lock.wheels <= wheels_.size());
    for (int wheel = 0; wheel < lock.wheels; ++wheel) {
        wheels_[lock.first + wheel].add_spin(impulse / lock.wheels);
        wheels_[lock.second + wheel].add_spin(-impulse / lock.wheels);
    }
}

void VehicleSolver::warm_start(SolverView& view) {
    craft_.warm_start(view);
    if (tracks_) return tracks_->warm_start(wheels_, view);
    for (WheelSolver& wheel : wheels_) wheel.warm_start(view);
    for (const Lock& lock : locks_) pull(lock, lock.impulse);
}

void VehicleSolver::solve(SolverView& view) {
    craft_.solve(view);
    for (Lock& lock : locks_) {
        Frequency lag;
        for (int wheel = 0; wheel < lock.wheels; ++wheel) {
            lag += wheels_[lock.second + wheel].spin() - wheels_[lock.first + wheel].spin();
        }
        const Inertia first = wheels_[lock.first].inertia();
        const Inertia second = wheels_[lock.second].inertia();
        const AngularImpulse impulse =
            std::clamp(lock.impulse + lag * first * second / (first + second), -lock.limit, lock.limit);
        pull(lock, impulse - lock.impulse);
        lock.impulse = impulse;
    }
    for (std::size_t left = 0; left < wheels_.size(); left += 2) {
        const Length on_left = wheels_[left].compression(view);
        const Length on_right = wheels_[left + 1].compression(view);
        wheels_[left].solve_suspension(view, on_left, on_right);
        wheels_[left + 1].solve_suspension(view, on_right, on_left);
    }
    if (tracks_) return tracks_->solve(wheels_, view);
    for (WheelSolver& wheel : wheels_) wheel.solve_tyre(view);
}

void VehicleSolver::commit(VehicleState& state) const {
    CRUMPLE_ASSERT(state.wheels.size() == wheels_.size());
    state.turn = turn_;
    state.powertrain = powertrain_;
    for (std::size_t index = 0; index < wheels_.size(); ++index) state.wheels[index] = wheels_[index].result();
    std::ranges::fill(state.locks, AngularImpulse{});
    for (const Lock& lock : locks_) state.locks[lock.place] = lock.impulse;
    if (tracks_) state.locks.front() = tracks_->steering() * 1_m;
}

Vec3<Impulse> air_and_boost(const VehicleType& type, VehicleState& state, const Body& chassis, Duration tick) {
    constexpr Density kHalfAirDensity = kAirDensity / 2;
    const Polar<Speed> motion = polar(chassis.velocity);
    const Speed forward = dot(chassis.velocity, chassis.basis.z);
    const Impulse drag = kHalfAirDensity * type.aerodynamics.drag * motion.length * motion.length * tick;
    const Impulse downforce = kHalfAirDensity * type.aerodynamics.downforce * forward * forward * tick;
    Vec3<Impulse> push =
        along(motion.direction, -std::min(drag, type.mass * motion.length)) + along(chassis.basis.y, -downforce);

    const auto share_of = [tick](Duration whole) { return std::max(to<Tuning>(tick / whole), Tuning{1}); };
    if (!state.controls.boost) {
        state.boost_used = std::max(state.boost_used - share_of(type.boost.recharge), Tuning{});
    } else if (state.boost_used < Tuning::one() && state.engine_loss < Tuning::one()) {
        state.boost_used = std::min(state.boost_used + share_of(type.boost.duration), Tuning::one());
        push += along(chassis.basis.z, type.boost.force * tick);
    }
    return push;
}

}  // namespace crumple::sim
