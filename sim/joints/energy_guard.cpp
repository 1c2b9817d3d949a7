#include "sim/joints/energy_guard.h"

#include <algorithm>
#include <utility>

namespace crumple::sim {
namespace {

using SquaredSpeed = Wide<Dimension<0, 2, -2>>;

// Of raw Speeds. Each is halved, so that three can be added.
std::int64_t half_product(Speed a, Speed b) { return std::int64_t{a.raw} * b.raw / 2; }

SquaredSpeed from_half_product(std::int64_t value) { return SquaredSpeed::scaled(value, 1 - 2 * Speed::kFractionBits); }

Velocity sizes_of(const Velocity& v) { return highest(v, -v); }

}  // namespace

EnergyGuard::Motion EnergyGuard::Account::read(const SolverBodies& bodies) const {
    return {bodies.velocities[index].linear, unrotate(axes, bodies.velocities[index].angular)};
}

Energy EnergyGuard::Account::product(const Motion& a, const Motion& b) const {
    std::int64_t linear = 0;
    Energy angular;
    for (int axis = 0; axis < 3; ++axis) {
        linear += half_product(a.linear[axis], b.linear[axis]);
        angular += spin_masses[axis] * from_half_product(half_product(a.angular[axis], b.angular[axis]));
    }
    return mass * from_half_product(linear) + angular;
}

void EnergyGuard::begin(std::span<const std::uint32_t> indices, bool is_anchored, const SolverBodies& bodies,
                        const Rotors& rotors) {
    accounts_.clear();
    is_anchored_ = is_anchored;
    credit_ = {};
    for (const std::uint32_t index : indices) {
        Account& account = accounts_.emplace_back(Account{index, 1_number / bodies.inverse_masses[index]});
        for (int axis = 0; axis < 3; ++axis) {
            account.spin_masses[axis] =
                account.mass / std::max(bodies.bodies[index]->build.inverse_inertia[axis], InverseInertia{1});
        }
        account.axes = basis_of(rotors.rotation(index));
        account.start = account.seen = account.read(bodies);
    }
}

void EnergyGuard::note_others(const SolverBodies& bodies) {
    for (Account& account : accounts_) {
        const Motion now = account.read(bodies);
        account.added = account.added + (now - account.seen);
        account.seen = now;
    }
}

void EnergyGuard::note_own(const SolverBodies& bodies) {
    for (Account& account : accounts_) account.seen = account.read(bodies);
}

void EnergyGuard::note_move() {
    for (Account& account : accounts_) account.moved = account.seen;
}

void EnergyGuard::note_turn(const SolverBodies& bodies, const Rotors& rotors) {
    for (Account& account : accounts_) account.axes = basis_of(rotors.rotation(account.index));
    note_own(bodies);
}

void EnergyGuard::settle(Energy supplied, SolverBodies& bodies) {
    note_own(bodies);
    Energy gain, doubt;
    for (const Account& account : accounts_) {
        const Motion change = account.seen - account.start;
        gain += account.product(change, account.seen + account.start + account.added) / 2 -
                account.product(account.added, account.moved);
        // A contact is no steady force, and may have pushed at any speed that the body had. Speeds are also rounded.
        const Motion pushed = account.added - Motion{bodies.kicks[account.index].linear};
        const Motion drift = account.moved - account.start;
        constexpr Velocity kRounding{{2}, {2}, {2}};
        doubt +=
            account.product({sizes_of(pushed.linear), sizes_of(pushed.angular)},
                            {sizes_of(change.linear) + sizes_of(drift.linear),
                             sizes_of(change.angular) + sizes_of(drift.angular)}) +
            account.product({sizes_of(account.seen.linear), sizes_of(account.seen.angular)}, {kRounding, kRounding});
    }
    credit_ += supplied + doubt - gain;
    if (credit_ < Energy{}) slow_down(-std::exchange(credit_, {}), bodies);
    for (Account& account : accounts_) {
        account.start = account.seen;
        account.added = {};
    }
}

// All alike, so that the joints still hold. A free mechanism keeps its momentum.
void EnergyGuard::slow_down(Energy excess, SolverBodies& bodies) {
    Mass mass;
    Vec3<Impulse> momentum;
    for (const Account& account : accounts_) {
        mass += account.mass;
        momentum += wide(account.seen.linear) * account.mass;
    }
    const Motion common{is_anchored_ ? Velocity{} : to<Speed>(momentum / mass)};
    Energy twice;
    for (const Account& account : accounts_) twice += account.product(account.seen - common, account.seen - common);
    const Ratio kept = to<Ratio>(square_root(1_number - excess * 2 / twice));
    for (const Account& account : accounts_) {
        Screw<Speed>& velocity = bodies.velocities[account.index];
        velocity.linear =
            bodies.locks[account.index].taken_from(common.linear + (velocity.linear - common.linear) * kept);
        velocity.angular = velocity.angular * kept;
    }
    note_own(bodies);
}

}  // namespace crumple::sim
