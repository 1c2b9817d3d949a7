#include "sim/dynamics/rubble.h"

#include <algorithm>
#include <utility>

#include "sim/dynamics/solver_bodies.h"
#include "sim/dynamics/stillness.h"

namespace crumple::sim {
namespace {

// A blow that would give a piece less than this ends there, as it would on the ground.
constexpr Speed kLeastBlow = kCreepSpeed;
// A car or a ram can push hard from a standstill.
constexpr Speed kPushingSpeed = 0.5_mps;

bool disturbs_rubble(const Body& body, const Timing& timing) {
    // At over kCreepSpeed it would have left its place by now, unless it only rattles.
    if (body.traits.rubble && body.still_ticks * 6 > timing.tick_rate) return false;
    const Speed speed =
        largest_component(body.velocity) + largest_component(rescaled<Speed>(body.angular_velocity, body.build.scale));
    return !body.traits.rubble || speed > (body.still_ticks == 0 ? kStillSpeed : kCreepSpeed);
}

// What lies beneath needs no support from it, so only a blow can move that.
bool lies_on_top(const Body& body, const Pair& pair, const Direction& down) {
    return std::ranges::all_of(pair.manifolds, [&](const Manifold& manifold) {
        return dot(pair.a == body.id ? manifold.normal : -manifold.normal, down) > 0.5_ratio;
    });
}

// A walker's push is an impulse, which the piece then passes on itself.
Mass driving_mass_of(const Body& body) {
    if (body.is_dynamic()) return body.mass.mass;
    return body.traits.source == Source::kCharacter ? Mass{} : limits::kMaxMass;
}

}  // namespace

bool RubbleWaker::wake_disturbed() {
    BodyStore& bodies = manager_.bodies;
    has_woken_any_ = false;
    awake_ = bodies.awake_slots();
    const Direction down = direction_of(manager_.settings.gravity);
    speeds_.resize(bodies.slots().size());
    for (const std::uint32_t slot : awake_) {
        const Body& body = bodies.at(slot);
        if (!disturbs_rubble(body, manager_.timing)) continue;
        for (const Link& link : body.links) stir(bodies[link.other]);
        for (const Neighbour& neighbour : body.neighbours) {
            const BodySweep& sweep = bodies.sweep_of(neighbour.slot);
            if (!sweep.is_dynamic || sweep.is_awake) continue;
            const Pair& pair = manager_.broadphase.pair(neighbour.pair);
            if (!pair.manifolds.empty() && !(body.traits.rubble && lies_on_top(body, pair, down)))
                stir(bodies.at(neighbour.slot));
        }
        const bool pushes = !body.traits.rubble && !is_ready_to_sleep(body, manager_.timing);
        const Mass mass = driving_mass_of(body);
        if (mass > Mass{} && (pushes || component_sum(body.velocity) > kLeastBlow))
            blows_.push_back({&body, mass, body.velocity, pushes ? kPushingSpeed : Speed{}});
        while (!blows_.empty()) {
            const Blow blow = blows_.back();
            blows_.pop_back();
            pass_on(blow);
        }
    }
    for (const std::uint32_t slot : struck_) speeds_[slot] = {};
    struck_.clear();
    return has_woken_any_;
}

void RubbleWaker::wake(Body& body) {
    if (!body.asleep || !body.is_dynamic()) return;
    manager_.wake(body);
    has_woken_any_ = true;
}

// Most that are stirred do not move, so they get half of the usual time to begin.
void RubbleWaker::stir(Body& body) {
    if (!body.asleep || !body.is_dynamic()) return;
    wake(body);
    if (!body.traits.rubble) return;
    body.still_ticks = manager_.timing.tick_rate / 2;
    manager_.bodies.touch(body);
}

// A mass M that closes at v along a contact's normal, on a mass m that then goes on with it, gives that v M / (M + m).
void RubbleWaker::pass_on(const Blow& blow) {
    for (const Neighbour& neighbour : blow.front->neighbours) {
        if (!manager_.bodies.sweep_of(neighbour.slot).is_dynamic) continue;
        const Pair& pair = manager_.broadphase.pair(neighbour.pair);
        if (pair.manifolds.empty()) continue;
        Body& next = manager_.bodies.at(neighbour.slot);
        Direction way;
        Speed closing;
        for (const Manifold& manifold : pair.manifolds) {
            const Direction normal = pair.b == next.id ? manifold.normal : -manifold.normal;
            const Speed speed = std::max(dot(blow.velocity - next.velocity, normal), blow.least_speed);
            if (speed <= closing) continue;
            closing = speed;
            way = normal;
        }
        // Each body is gone through again only for twice the speed, which bounds the work.
        Speed& fastest = speeds_[neighbour.slot];
        if (closing <= kLeastBlow || closing / 2 <= fastest) continue;
        const Mass mass = blow.mass + next.mass.mass;
        const Speed gain = to<Speed>(closing * (blow.mass / mass));
        if (gain <= kLeastBlow || gain / 2 <= fastest) continue;
        if (std::exchange(fastest, gain) == Speed{}) struck_.push_back(neighbour.slot);
        wake(next);
        blows_.push_back({&next, mass, along(way, std::min(gain, limits::kSpeed)), {}});
    }
}

}  // namespace crumple::sim
