#include "sim/dynamics/stillness.h"

#include <algorithm>

namespace crumple::sim {
namespace {

constexpr Speed kFastestRattle = 3_mps;

bool is_in_a_heap(const BodyManager& manager, const Body& body) {
    int touched = 0;
    for (const Link& link : body.links) touched += manager.bodies[link.other].traits.rubble ? 1 : 0;
    for (const Neighbour& neighbour : body.neighbours) {
        if (touched >= 2) break;
        if (manager.bodies.sweep_of(neighbour.slot).is_dynamic &&
            !manager.broadphase.pair(neighbour.pair).manifolds.empty() &&
            manager.bodies.at(neighbour.slot).traits.rubble)
            ++touched;
    }
    return touched >= 2;
}

/// One that has left its place has a new one.
bool keeps_its_place(Wander& wander, const Wander& movement) {
    wander = {wander.linear + movement.linear, wander.angular + movement.angular};
    if (largest_component(wander.linear) + largest_component(wander.angular) <= kRattleReach) return true;
    wander = {};
    return false;
}

}  // namespace

void count_stillness(const BodyManager& manager, Body& body, Speed speed, const Wander& movement) {
    const int tick_rate = manager.timing.tick_rate;
    const int stride = body.traits.rubble ? 2 : 1;
    if (speed <= kStillSpeed) {
        body.still_ticks = std::min(body.still_ticks + stride, tick_rate);
        return;
    }
    if (!body.traits.rubble || speed > kFastestRattle || !is_in_a_heap(manager, body)) {
        body.wander = {};
    } else if (keeps_its_place(body.wander, movement) || speed <= kCreepSpeed) {
        body.still_ticks = std::min(body.still_ticks + 1, tick_rate);
        return;
    }
    // A rock that wobbles on two folds must not keep its whole heap awake, so a moment of a little more is forgiven.
    const int forgiven = std::max(std::min(body.still_ticks, stride * tick_rate / 2) - stride, 0);
    body.still_ticks = speed <= kStillSpeed * 2 ? forgiven : 0;
}

}  // namespace crumple::sim
