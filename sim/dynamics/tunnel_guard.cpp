#include "sim/dynamics/tunnel_guard.h"

#include "sim/collision/shape_query.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// A body that moves less than this cannot get its core past a surface that it starts outside.
Length safe_distance(const Body& body) { return std::max(body.build.inner_radius / 2, 0.002_m); }

// A spin carries the core round the centre of mass, and on a thin body that alone can take it through a surface.
Offset movement_of_core(const SolverBodies& bodies, std::size_t index) {
    const Screw<Displacement>& movement = bodies.movements[index];
    const Body* body = index < bodies.first_dynamic ? nullptr : bodies.bodies[index];
    if (body == nullptr || to<Length>(largest_component(movement.angular)) <= safe_distance(*body))
        return to<Length>(movement.linear);
    const Offset arm = rotate(body->basis, body->shape->core().centre - body->mass.centre);
    const Quat turn = rotation_by(rescaled<Angle>(movement.angular, -body->build.scale));
    return to<Length>(movement.linear) + rotate(turn, arm) - arm;
}

// How much of its movement the small body can make before its core comes too near the other's surface.
Ratio fraction_before(const Body& small, const Body& other, const Offset& movement) {
    if (largest_component(movement) <= safe_distance(small)) return Ratio::one();
    const Offset from = offset_between(other.origin, small.origin) + rotate(small.basis, small.shape->core().centre);
    if (largest_component(from) > limits::kMaxStaticSize + 256_m || length(from) > kMaxOffset) return Ratio::one();
    const Length clearance = small.build.inner_radius / 4;
    const Polar<Length> path = polar(unrotate(other.basis, movement));
    const std::optional<ShapeHit> hit =
        cast_ray(*other.shape, {unrotate(other.basis, from), path.direction, path.length + clearance});
    if (!hit) return Ratio::one();
    const Wide<Metres> allowed = wide(hit->distance) - clearance / abs(dot(path.direction, hit->normal));
    return to<Ratio>(std::clamp(allowed / path.length, Number{}, 1_number));
}

}  // namespace

Ratio TunnelGuard::safe_fraction(const SolverBodies& bodies, const Body& body, const Offset& movement) const {
    Ratio fraction = Ratio::one();
    const auto check = [&](std::uint32_t slot) {
        const Offset relative =
            movement - to<Length>(bodies.movements[manager_.bodies.sweep_of(slot).solver_index].linear);
        const Body& other = manager_.bodies.at(slot);
        // Something light is swept along, and does not hold up what sweeps it.
        const bool is_light = other.is_dynamic() && other.mass.mass < body.mass.mass.times_power_of_two(-2);
        if (&other == &body || is_light || other.traits.sensor || !other.traits.filter.meets(body.traits.filter))
            return;
        const bool is_smaller = !other.is_dynamic() || body.build.inner_radius <= other.build.inner_radius;
        const Ratio allowed =
            is_smaller ? fraction_before(body, other, relative) : fraction_before(other, body, -relative);
        if (allowed >= fraction || joined_without_contacts(body, other)) return;
        const Pair* pair = manager_.broadphase.find_pair(body, other);
        if (pair == nullptr || pair->manifolds.empty() || (!pair->gives_way && pair->depth_to_ease == Length{}))
            fraction = allowed;
    };
    const GridBox path = GridBox::around(body.bounds().swept(movement));
    // Two fast bodies on the same course have no pair.
    if (!body.is_in_fast_tree && body.proxy_box.contains(path)) {
        for (const Neighbour& neighbour : body.neighbours) check(neighbour.slot);
    } else {
        manager_.broadphase.search([&](const GridBox& box) { return box.overlaps(path); }, check);
    }
    return fraction;
}

TunnelGuard::Course TunnelGuard::course_of(const Body& body, const Offset& movement) const {
    if (body.traits.sensor) return Course::kClear;
    if (largest_component(movement - manager_.timing.travel(body.velocity)) > safe_distance(body))
        return Course::kSurprising;
    const auto touches = [this](const Neighbour& neighbour) {
        return !manager_.broadphase.pair(neighbour.pair).manifolds.empty();
    };
    const bool may_tunnel = largest_component(movement) > safe_distance(body) &&
                            (std::ranges::any_of(body.neighbours, touches) || manager_.broadphase.is_full());
    return may_tunnel ? Course::kNeedsCheck : Course::kClear;
}

// What flew clear of this body, or along with it, may now run into it.
void TunnelGuard::warn_followers(const Body& body, const Offset& movement) {
    const GridBox path = GridBox::around(body.bounds().swept(movement));
    manager_.broadphase.search([&](const GridBox& box) { return box.overlaps(path); },
                               [this](std::uint32_t slot) {
                                   Course& course = courses_[manager_.bodies.sweep_of(slot).solver_index];
                                   course = std::max(course, Course::kNeedsCheck);
                               });
}

void TunnelGuard::shorten_movements(SolverBodies& bodies) {
    constexpr std::size_t kSweepsPerTask = 256;
    const auto movement_of = [&](std::size_t index) { return movement_of_core(bodies, index); };
    const auto for_each_dynamic = [&](const auto& visit) {
        manager_.workers.for_ranges(
            bodies.size() - bodies.first_dynamic, kSweepsPerTask, [&](std::size_t begin, std::size_t end, int) {
                for (std::size_t index = bodies.first_dynamic + begin; index < bodies.first_dynamic + end; ++index)
                    visit(index, *bodies.bodies[index]);
            });
    };
    courses_.assign(bodies.size(), Course::kClear);
    for_each_dynamic(
        [&](std::size_t index, const Body& body) { courses_[index] = course_of(body, movement_of(index)); });
    for (std::size_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        if (courses_[index] == Course::kSurprising) warn_followers(*bodies.bodies[index], movement_of(index));
    }
    fractions_.assign(bodies.size(), Ratio::one());
    for_each_dynamic([&](std::size_t index, const Body& body) {
        if (courses_[index] != Course::kClear && largest_component(movement_of(index)) > safe_distance(body) &&
            !body.traits.sensor)
            fractions_[index] = safe_fraction(bodies, body, movement_of(index));
    });
    for (std::size_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        if (fractions_[index] == Ratio::one()) continue;
        CRUMPLE_ASSERT(fractions_[index] >= Ratio{} && fractions_[index] < Ratio::one());
        Screw<Displacement>& movement = bodies.movements[index];
        movement = {.linear = movement.linear * fractions_[index], .angular = movement.angular * fractions_[index]};
        bodies.rotations[index].reset();
        // The solver's separations are for the whole movement.
        for (const Neighbour& neighbour : bodies.bodies[index]->neighbours)
            manager_.broadphase.pair(neighbour.pair).invalidate();
    }
}

}  // namespace crumple::sim
