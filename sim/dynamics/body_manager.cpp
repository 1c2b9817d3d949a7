#include "sim/dynamics/body_manager.h"

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

Length proxy_margin(const Body& body) {
    return body.is_static() ? Length{} : std::clamp(body.build.radius / 8, 0.01_m, 0.1_m);
}

// Room for a few ticks of travel saves most of a proxy's updates, but a bullet's would meet half the world.
bool outruns_proxy(const Body& body, const Offset& travel) {
    return largest_component(travel) > std::clamp(body.build.radius, 0.25_m, 1_m);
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
        const auto wake_with_it = [&](Body& other) {
            if (!woken.traits.rubble || !other.traits.rubble) wake_one(other);
        };
        for (const Neighbour& neighbour : woken.neighbours) {
            if (!broadphase.pair(neighbour.pair).manifolds.empty()) wake_with_it(bodies.at(neighbour.slot));
        }
        for (const Link& link : woken.links) wake_with_it(bodies[link.other]);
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
    if (body.proxy < 0 || body.is_static() || needs_new_proxy(body)) {
        fit_proxy_box(body);
        broadphase.place(body);
    }
    bodies.touch(body);
}

bool BodyManager::needs_new_proxy(const Body& body) const {
    const GridBox& reach = bodies.sweep_of(slot_of(body.id)).box;
    const Offset travel = timing.travel(body.velocity);
    if (body.is_in_fast_tree || outruns_proxy(body, travel)) return true;
    const Length slack = proxy_margin(body) * 4 + largest_component(travel) * 6;
    return !body.proxy_box.contains(reach) || !reach.widened().inflated(slack).contains(body.proxy_box.widened());
}

void BodyManager::fit_proxy_box(Body& body) const {
    const Offset travel = timing.travel(body.velocity);
    const bool is_fast = outruns_proxy(body, travel);
    const Aabb reach = bodies.sweep_of(slot_of(body.id)).box.widened();
    body.proxy_box = GridBox::around(reach.swept(travel * (is_fast ? 0 : 3)).inflated(proxy_margin(body)));
    for (int axis = 0; axis < 3; ++axis)
        body.proxy_shift[axis] = is_fast ? static_cast<std::int32_t>(travel[axis].raw / (1 << GridBox::kStepBits)) : 0;
    CRUMPLE_ASSERT(body.proxy_box.contains(bodies.sweep_of(slot_of(body.id)).box));
}

void BodyManager::place_proxies(std::span<Body* const> moved) {
    constexpr std::size_t kProxiesPerTask = 32;
    for (Body* body : moved) {
        fit_proxy_box(*body);
        broadphase.move_proxy(*body);
    }
    const std::size_t tasks = (moved.size() + kProxiesPerTask - 1) / kProxiesPerTask;
    if (overlaps_.size() < tasks) overlaps_.resize(tasks);
    workers.for_ranges(tasks, 1, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t task = begin; task < end; ++task) {
            Overlaps& found = overlaps_[task];
            found.slots.clear();
            found.ends.clear();
            for (std::size_t at = task * kProxiesPerTask; at < std::min((task + 1) * kProxiesPerTask, moved.size());
                 ++at) {
                broadphase.find_overlapping(*moved[at], found.slots);
                found.ends.push_back(found.slots.size());
            }
        }
    });
    Body* const* body = moved.data();
    for (const Overlaps& found : std::span(overlaps_).first(tasks)) {
        std::size_t first = 0;
        for (const std::size_t end : found.ends) {
            broadphase.update_pairs(**body++, std::span(found.slots).subspan(first, end - first));
            first = end;
        }
    }
}

}  // namespace crumple::sim
