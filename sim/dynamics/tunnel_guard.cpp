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
TunnelGuard::Cut cut_before(const Body& small, const Body& other, const Offset& movement) {
    const Offset from = offset_between(other.origin, small.origin) + rotate(small.basis, small.shape->core().centre);
    if (largest_component(from) > limits::kMaxStaticSize + 256_m || length(from) > kMaxOffset) return {};
    const Length clearance = small.build.inner_radius / 4;
    const Polar<Length> path = polar(unrotate(other.basis, movement));
    const std::optional<ShapeHit> hit =
        cast_ray(*other.shape, {unrotate(other.basis, from), path.direction, path.length + clearance});
    if (!hit) return {};
    const Wide<Metres> allowed = wide(hit->distance) - clearance / abs(dot(path.direction, hit->normal));
    const Direction normal = rotate(other.basis, hit->normal);
    return {to<Ratio>(std::clamp(allowed / path.length, Number{}, 1_number)), normal,
            along(normal, (path.length - hit->distance) * abs(dot(path.direction, hit->normal)) + clearance * 2)};
}

}  // namespace

// What has been driven well into a wall can be pushed the rest of the way by less than the safe distance.
bool TunnelGuard::is_sunk_in_level(const Body& body, const Offset& movement) const {
    if (largest_component(movement) <= safe_distance(body) / 8) return false;
    const auto is_deep = [deep = -to<Displacement>(safe_distance(body))](const ManifoldPoint& point) {
        return point.separation < deep;
    };
    return std::ranges::any_of(body.neighbours, [&](const Neighbour& neighbour) {
        return !manager_.bodies.sweep_of(neighbour.slot).is_dynamic &&
               std::ranges::any_of(manager_.broadphase.pair(neighbour.pair).manifolds, [&](const Manifold& manifold) {
                   return std::ranges::any_of(manifold.points, is_deep);
               });
    });
}

TunnelGuard::Cut TunnelGuard::find_cut(const SolverBodies& bodies, const Body& body, const Offset& movement) const {
    Cut cut;
    const bool is_sunk = is_sunk_in_level(body, movement);
    const auto check = [&](std::uint32_t slot) {
        const Offset relative =
            movement - to<Length>(bodies.movements[manager_.bodies.sweep_of(slot).solver_index].linear);
        const Body& other = manager_.bodies.at(slot);
        // Something light is swept along, and does not hold up what sweeps it.
        const bool is_light = other.is_dynamic() && other.mass.mass < body.mass.mass.times_power_of_two(-2);
        if (&other == &body || is_light || other.traits.sensor || !other.traits.filter.meets(body.traits.filter))
            return;
        if (body.traits.source == Source::kRagdoll && other.traits.source == Source::kRagdoll) return;
        const bool is_smaller = !other.is_dynamic() || body.build.inner_radius <= other.build.inner_radius;
        const bool is_sunk_in_it = is_sunk && other.is_static();
        if (!is_sunk_in_it && largest_component(relative) <= safe_distance(is_smaller ? body : other)) return;
        const Cut found = is_smaller ? cut_before(body, other, relative) : cut_before(other, body, -relative);
        if (found.fraction > cut.fraction || found.fraction == Ratio::one() || joined_without_contacts(body, other))
            return;
        const Pair* pair = manager_.broadphase.find_pair(body, other);
        const bool touches = pair != nullptr && !pair->manifolds.empty();
        if (touches && (pair->gives_way || pair->depth_to_ease > Length{})) return;
        // If its contacts have not held it, they would not in the next tick either, and it would gather speed there.
        const bool is_stuck = touches && other.is_static() && found.fraction < Ratio::of(1, 16);
        cut = std::min(cut, Cut{found.fraction, is_stuck ? found.normal : Direction{},
                                is_smaller ? found.retreat : -found.retreat});
    };
    const GridBox path = GridBox::around(body.bounds().swept(movement));
    // Two fast bodies on the same course have no pair.
    if (!body.is_in_fast_tree && body.proxy_box.contains(path)) {
        for (const Neighbour& neighbour : body.neighbours) check(neighbour.slot);
    } else {
        manager_.broadphase.search([&](const GridBox& box) { return box.overlaps(path); }, check);
    }
    return cut;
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
    return may_tunnel || is_sunk_in_level(body, movement) ? Course::kNeedsCheck : Course::kClear;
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

// A limb that was stopped by itself would leave its joints. So all of the ragdoll is held back by as much, and only
// what that does not clear, as between two walls, is cut.
void TunnelGuard::hold_back_ragdoll(SolverBodies& bodies, const Body& limb) {
    const auto index_of = [this](BodyId id) { return manager_.bodies.sweep_of(slot_of(id)).solver_index; };
    limbs_.assign(1, index_of(limb.id));
    for (std::size_t next = 0; next < limbs_.size(); ++next) {
        for (const Link& link : bodies.bodies[limbs_[next]]->links) {
            const std::uint32_t other = index_of(link.other);
            if (manager_.bodies[link.other].traits.source == Source::kRagdoll && other >= bodies.first_dynamic &&
                std::ranges::count(limbs_, other) == 0)
                limbs_.push_back(other);
        }
    }
    // Two walls that pinch it would toss it to and fro.
    PushedWays ways;
    for (const std::uint32_t index : limbs_) ways.bits |= bodies.pushed_ways[index].bits;
    constexpr int kMostRetreats = 8;
    for (int round = 0; round < kMostRetreats && !ways.are_opposed(); ++round) {
        Offset retreat;
        for (const std::uint32_t index : limbs_) {
            if (cuts_[index].fraction < Ratio::one() && length(cuts_[index].retreat) > length(retreat))
                retreat = cuts_[index].retreat;
        }
        if (retreat == Offset{}) break;
        for (const std::uint32_t index : limbs_) {
            bodies.movements[index].linear += to<Displacement>(retreat);
            cuts_[index] = find_cut(bodies, *bodies.bodies[index], movement_of_core(bodies, index));
            for (const Neighbour& neighbour : bodies.bodies[index]->neighbours)
                manager_.broadphase.pair(neighbour.pair).invalidate();
        }
    }
    for (const std::uint32_t index : limbs_) cuts_[index].retreat = {};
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
    cuts_.assign(bodies.size(), {});
    for_each_dynamic([&](std::size_t index, const Body& body) {
        if (courses_[index] == Course::kClear || body.traits.sensor) return;
        if (largest_component(movement_of(index)) > safe_distance(body) || is_sunk_in_level(body, movement_of(index)))
            cuts_[index] = find_cut(bodies, body, movement_of(index));
    });
    for (std::size_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        if (cuts_[index].retreat != Offset{} && bodies.bodies[index]->traits.source == Source::kRagdoll)
            hold_back_ragdoll(bodies, *bodies.bodies[index]);
    }
    for (std::size_t index = bodies.first_dynamic; index < bodies.size(); ++index) {
        const auto [fraction, normal, retreat] = cuts_[index];
        if (fraction == Ratio::one()) continue;
        Velocity& velocity = bodies.velocities[index].linear;
        velocity -= along(normal, std::min(dot(velocity, normal), Speed{}));
        CRUMPLE_ASSERT(fraction >= Ratio{} && fraction < Ratio::one());
        Screw<Displacement>& movement = bodies.movements[index];
        movement = {.linear = movement.linear * fraction, .angular = movement.angular * fraction};
        bodies.rotations[index].reset();
        // The solver's separations are for the whole movement.
        for (const Neighbour& neighbour : bodies.bodies[index]->neighbours)
            manager_.broadphase.pair(neighbour.pair).invalidate();
    }
}

}  // namespace crumple::sim
