#include "sim/dynamics/body_manager.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

Length proxy_margin(const Body& body) {
    return body.is_static() ? Length{} : std::clamp(body.build.radius / 8, 0.01_m, 0.1_m);
}

}  // namespace

BodyManager::BodyManager(const DynamicsSettings& dynamics_settings, const Execution& execution)
    : settings(dynamics_settings),
      timing(settings.tick_rate),
      broadphase(bodies, execution.supervisor),
      workers(std::clamp(execution.threads, 1, limits::kMaxThreads), execution.supervisor),
      narrowphases(workers.threads(), Narrowphase(bodies, timing, settings.gravity)) {}

void BodyManager::wake(Body& body) {
    CRUMPLE_ASSERT(to_wake_.empty());
    const auto wake_one = [this](Body& sleeper) {
        if (!sleeper.asleep || !sleeper.is_dynamic()) return;
        bodies.set_asleep(sleeper, false);
        sleeper.still_ticks = 0;
        bodies.touch(sleeper);
        to_wake_.push_back(&sleeper);
    };
    wake_one(body);
    while (!to_wake_.empty()) {
        const Body& woken = *to_wake_.back();
        to_wake_.pop_back();
        for (const Neighbour& neighbour : woken.neighbours) {
            if (!broadphase.pair(neighbour.pair).manifolds.empty()) wake_one(bodies.at(neighbour.slot));
        }
        for (const Link& link : woken.links) wake_one(bodies[link.other]);
    }
}

void BodyManager::wake_neighbours(const Body& body) {
    const std::vector<Neighbour> of_static =
        body.is_static() ? broadphase.neighbours_of(body) : std::vector<Neighbour>{};
    for (const Neighbour& neighbour : body.is_static() ? of_static : body.neighbours) {
        Pair& pair = broadphase.pair(neighbour.pair);
        pair.invalidate();
        // An awake body finds its own new contacts. For any other, the neighbours have to look.
        if (body.asleep || !pair.manifolds.empty()) wake(bodies.at(neighbour.slot));
    }
    for (const Link& link : body.links) wake(bodies[link.other]);
}

void BodyManager::refresh(Body& body) {
    narrowphases.front().predict(body, bodies.sweep_of(slot_of(body.id)));
    if (body.proxy < 0 || body.is_static() || needs_new_proxy(body)) place_proxy(body);
    bodies.touch(body);
}

bool BodyManager::needs_new_proxy(const Body& body) const {
    const GridBox& reach = bodies.sweep_of(slot_of(body.id)).box;
    const Length slack = proxy_margin(body) * 4 + largest_component(timing.travel(body.velocity)) * 6;
    return !body.proxy_box.contains(reach) || !reach.widened().inflated(slack).contains(body.proxy_box.widened());
}

void BodyManager::place_proxy(Body& body) {
    // Room for a few ticks of travel saves most of the updates, but a bullet's would meet half the world.
    const Offset travel = timing.travel(body.velocity);
    const int ticks_ahead = largest_component(travel) > 1_m ? 0 : 3;
    const Aabb reach = bodies.sweep_of(slot_of(body.id)).box.widened();
    body.proxy_box = GridBox::around(reach.swept(travel * ticks_ahead).inflated(proxy_margin(body)));
    CRUMPLE_ASSERT(body.proxy_box.contains(bodies.sweep_of(slot_of(body.id)).box));
    broadphase.place(body);
}

}  // namespace crumple::sim
