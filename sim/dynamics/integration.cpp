#include "sim/dynamics/integration.h"

#include "sim/dynamics/stillness.h"
#include "sim/math/assert.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kBodiesPerTask = 128;

Vec3<Ratio> retained_by(Tuning damping, const Timing& timing) {
    CRUMPLE_ASSERT(damping >= Tuning{} && damping <= limits::kDamping);
    Ratio retained = Ratio::one();
    if (damping > Tuning{}) {
        // The start of the series of e^-x, in a form that stays between 0 and 1.
        const Number x = wide(damping) / timing.substep_rate();
        retained = to<Ratio>(1_number / (1_number + x + x * x / 2));
    }
    CRUMPLE_ASSERT(retained > Ratio{} && retained <= Ratio::one());
    return {retained, retained, retained};
}

// A blow can turn a speed v into a spin of v sqrt(A) at the body's scale, and the solver's sums must have room for it.
Vec3<InverseInertia> solvable_inverse_inertia(const Body& body) {
    const Speed speed = largest_component(body.velocity);
    if (speed < 12_mps || body.is_tied()) return body.build.inverse_inertia;
    const Number room = wide(1'200_mps) / speed;
    const InverseInertia most = to<InverseInertia>(std::max(room * room, 100_number));
    return lowest(body.build.inverse_inertia, {most, most, most});
}

InverseInertiaMatrix free_inverse_inertia(const Body& body) {
    const Vec3<InverseInertia> inverse_inertia = solvable_inverse_inertia(body);
    if (body.build.imbalance == Vec3<Ratio>{} && body.traits.locked_rotation.empty())
        return {.diagonal = inverse_inertia};
    const Basis rows = inverse(body.principal_axes());
    const auto weighted = [&](const Direction& row) {
        return Vec3<InverseInertia>{inverse_inertia.x * row.x, inverse_inertia.y * row.y, inverse_inertia.z * row.z};
    };
    const Vec3<InverseInertia> x = weighted(rows.x), y = weighted(rows.y), z = weighted(rows.z);
    return {.diagonal = {dot(x, rows.x), dot(y, rows.y), dot(z, rows.z)},
            .off_diagonal = {dot(y, rows.z), dot(z, rows.x), dot(x, rows.y)}};
}

// A lock about e takes whatever torque leaves no spin about e. That leaves W - (W e)(W e)^T / (e . W e) of W.
InverseInertiaMatrix world_inverse_inertia(const Body& body) {
    InverseInertiaMatrix matrix = free_inverse_inertia(body);
    for (int locked = 0; locked < 3; ++locked) {
        if (!body.traits.locked_rotation.has(locked)) continue;
        const Vec3<Number> column = wide(matrix.times(Basis{}[locked]));
        const auto take = [&](InverseInertia& entry, int first, int second) {
            const bool is_locked = first == locked || second == locked;
            entry = is_locked ? InverseInertia{}
                              : entry - to<InverseInertia>(column[first] * column[second] / column[locked]);
        };
        for (int axis = 0; axis < 3; ++axis) {
            take(matrix.diagonal[axis], axis, axis);
            take(matrix.off_diagonal[axis], (axis + 1) % 3, (axis + 2) % 3);
        }
    }
    return matrix;
}

void hold_locked_axes(const Body& body, Screw<Speed>& velocity) {
    if (!body.is_dynamic() || (body.traits.locked_position.empty() && body.traits.locked_rotation.empty())) return;
    velocity.linear = body.traits.locked_position.taken_from(velocity.linear);
    velocity.angular = body.traits.locked_rotation.taken_from(velocity.angular);
}

// What gravity does to a body, from what it does to most.
template <class T>
Vec3<T> own_share_of(const Vec3<T>& usual, const BodyTraits& traits) {
    if (traits.gravity_scale == Tuning::one() && traits.locked_position.empty()) return usual;
    return traits.locked_position.taken_from(usual * traits.gravity_scale);
}

// Euler's equations by the implicit midpoint rule, which keeps both the energy and the size of the angular momentum.
AngularVelocity precess(const Body& body, const Timing& timing) {
    using Turn = Fixed<Dimensionless, std::int64_t, AngularSpeed::kFractionBits>;
    constexpr Turn kMostTurnPerStep = Turn::of(1, 8);
    constexpr int kMostSteps = 32;
    constexpr int kMostIterations = 8;
    const Turn turn{largest_component(body.angular_velocity * timing.tick_seconds).raw};
    if (body.build.imbalance == Vec3<Ratio>{} || turn < Turn::of(1, 4'096)) return body.angular_velocity;

    // Past kMostSteps, the body precesses more slowly than it should, but gains nothing.
    const auto steps = static_cast<int>(turn.raw / kMostTurnPerStep.raw) + 1;
    CRUMPLE_ASSERT(steps >= 1);
    const Vec3<Ratio> rate = body.build.imbalance * (timing.tick_seconds / steps);
    const auto term = [](AngularSpeed first, AngularSpeed second, Ratio factor) {
        return AngularSpeed::from_raw(multiply_shift(std::int64_t{first.raw} * second.raw, factor.raw,
                                                     AngularSpeed::kFractionBits + Ratio::kFractionBits));
    };
    const Basis axes = body.principal_axes();
    const AngularVelocity start = unrotate(axes, body.angular_velocity);
    AngularVelocity spin = start;
    for (int step = 0; step < std::min(steps, kMostSteps); ++step) {
        AngularVelocity change;
        for (int iteration = 0; iteration < kMostIterations; ++iteration) {
            const AngularVelocity middle = spin + change / 2;
            const AngularVelocity before = change;
            change = {term(middle.y, middle.z, rate.x), term(middle.z, middle.x, rate.y),
                      term(middle.x, middle.y, rate.z)};
            if (largest_component(change - before) <= AngularSpeed{8}) break;
        }
        spin += change;
    }
    return body.angular_velocity + rotate(axes, spin - start);
}

// The solver has kept the inertia of the start of the tick. A plank takes a great spin about its length for next to no
// energy, and if that spin did not turn with the plank, some of it would become a tumble.
bool is_slender(const Body& body) {
    const Vec3<InverseInertia>& inverse = body.build.inverse_inertia;
    return largest_component(inverse) / 12 > std::min({inverse.x, inverse.y, inverse.z});
}

void prefetch_body_after(const SolverBodies& bodies, std::size_t index) {
    constexpr std::size_t kAhead = 4;
    if (index + kAhead < bodies.size()) prefetch(bodies.bodies[index + kAhead], sizeof(Body));
    if (index + kAhead / 2 < bodies.size()) prefetch(bodies.bodies[index + kAhead / 2]->shape.get());
}

}  // namespace

void load_bodies(BodyManager& manager, SolverBodies& bodies) {
    const std::size_t count = bodies.size();
    bodies.velocities.resize(count);
    bodies.movements.resize(count);
    bodies.kicks.resize(count);
    bodies.retained.resize(count);
    bodies.inverse_inertias.resize(count);
    bodies.inverse_masses.resize(count);
    bodies.locks.resize(count);
    bodies.rotations.assign(count, std::nullopt);
    bodies.velocity_changes.resize(count);
    bodies.supports.assign(count, Support::kNone);
    bodies.pushed_ways.resize(count);
    bodies.claimed.clear();

    const Velocity kick = to<Speed>(manager.settings.gravity * manager.timing.substep());
    manager.workers.for_ranges(bodies.size() - 1, kBodiesPerTask, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t index = begin + 1; index <= end; ++index) {
            prefetch_body_after(bodies, index);
            const Body& body = *bodies.bodies[index];
            const bool dynamic = body.is_dynamic();
            CRUMPLE_ASSERT(!body.asleep && dynamic == (index >= bodies.first_dynamic));
            CRUMPLE_ASSERT(largest_component(body.velocity) <= limits::kSpeed + 0.01_mps);
            bodies.velocities[index] = {.linear = body.velocity,
                                        .angular = rescaled<Speed>(body.angular_velocity, body.build.scale)};
            hold_locked_axes(body, bodies.velocities[index]);
            bodies.locks[index] = dynamic ? body.traits.locked_position : AxisSet{};
            bodies.movements[index] = {};
            bodies.kicks[index] = {.linear = dynamic ? own_share_of(kick, body.traits) : Velocity{}};
            bodies.retained[index] = {
                .linear = retained_by(dynamic ? body.traits.linear_damping : Tuning{}, manager.timing),
                .angular = retained_by(dynamic ? body.traits.angular_damping : Tuning{}, manager.timing)};
            bodies.inverse_inertias[index] = world_inverse_inertia(body);
            bodies.inverse_masses[index] = body.build.inverse_mass;
            bodies.pushed_ways[index] = {.is_limb = body.traits.source == Source::kRagdoll};
        }
    });
}

void Integrator::correct_free_flight(SolverBodies& bodies, std::span<const ContactEntry> contacts) {
    has_contact_.assign(bodies.size(), 0);
    for (const ContactEntry& contact : contacts) has_contact_[contact.a] = has_contact_[contact.b] = 1;
    // Each substep moves a body at the speed that it has at the substep's end.
    const Timing& timing = manager_.timing;
    const Vec3<Displacement> excess =
        to<Displacement>(manager_.settings.gravity * (timing.substep() * timing.tick() / 2));
    for (std::size_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        if (has_contact_[index] == 0 && bodies.supports[index] == Support::kNone && !bodies.bodies[index]->is_tied())
            bodies.movements[index].linear -= own_share_of(excess, bodies.bodies[index]->traits);
    }
}

Integrator::Outcome Integrator::move_body(SolverBodies& bodies, std::size_t index) const {
    Body& body = *bodies.bodies[index];
    const Screw<Displacement>& movement = bodies.movements[index];
    const Vec3<Angle> turn = rescaled<Angle>(movement.angular, -body.build.scale);
    body.centre += to<Coordinate>(movement.linear);
    const std::optional<Quat>& turned = bodies.rotations[index];
    if (turn != Vec3<Angle>{}) body.rotation = normalised(turned ? *turned : rotation_by(turn) * body.rotation);
    CRUMPLE_ASSERT(is_unit(body.rotation));
    body.update_frame();
    // Rounded up, so that no creep escapes it.
    body.odometer +=
        to<Length>(component_sum(movement.linear)) + body.build.turning_radius * component_sum(turn) + Length{1};

    Outcome outcome;
    if (body.is_dynamic()) {
        const Screw<Speed>& velocity = bodies.velocities[index];
        if (body.is_tied()) bodies.velocity_changes[index] = velocity.linear - body.velocity;
        body.velocity = velocity.linear;
        body.angular_velocity = rescaled<AngularSpeed>(velocity.angular, -body.build.scale);
        outcome.saturated = body.limit_speeds();
        if (!turned && is_slender(body) && body.traits.locked_rotation.empty())
            body.angular_velocity = rotate(rotation_by(turn), body.angular_velocity);
        if (!turned) body.angular_velocity = precess(body, manager_.timing);
        // Being pushed out of an overlap moves a body without giving it speed.
        const Speed drift = to<Speed>(wide(largest_component(movement.linear)) * manager_.timing.tick_rate / 1_s);
        const Speed speed = largest_component(velocity.linear) + largest_component(velocity.angular);
        count_stillness(manager_, body, std::max(speed, drift), {movement.linear, movement.angular});
    }
    outcome.hash_change = 0 - body.hash;
    body.update_hash();
    outcome.hash_change += body.hash;
    manager_.narrowphases.front().predict(body, manager_.bodies.sweep_of(slot_of(body.id)));
    outcome.needs_new_proxy = manager_.needs_new_proxy(body);
    return outcome;
}

void Integrator::move_bodies(SolverBodies& bodies) {
    outcomes_.resize(bodies.size());
    manager_.workers.for_ranges(bodies.size() - 1, kBodiesPerTask, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t index = begin + 1; index <= end; ++index) {
            prefetch_body_after(bodies, index);
            outcomes_[index] = move_body(bodies, index);
        }
    });

    manager_.observer->begin(TickStage::kBroadphase);
    for (std::size_t index = 1; index < bodies.size(); ++index) {
        const Outcome& outcome = outcomes_[index];
        manager_.bodies.add_to_hash(outcome.hash_change);
        manager_.saturations += outcome.saturated ? 1 : 0;
        if (outcome.needs_new_proxy) outgrown_.push_back(bodies.bodies[index]);
    }
    manager_.place_proxies(outgrown_);
    outgrown_.clear();
}

}  // namespace crumple::sim
