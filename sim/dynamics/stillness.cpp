#include "sim/dynamics/stillness.h"

#include <algorithm>

namespace crumple::sim {
namespace {

bool is_in_a_heap(const BodyManager& manager, const Body& body) {
    const auto is_touching_rubble = [&](const Neighbour& neighbour) {
        return !manager.broadphase.pair(neighbour.pair).manifolds.empty() &&
               manager.bodies.at(neighbour.slot).traits.rubble;
    };
    return body.traits.rubble && std::ranges::count_if(body.neighbours, is_touching_rubble) >= 2;
}

}  // namespace

std::int32_t still_ticks_after(const BodyManager& manager, const Body& body, Speed speed) {
    const int tick_rate = manager.timing.tick_rate;
    const int stride = body.traits.rubble ? 2 : 1;
    if (speed <= kStillSpeed) return std::min(body.still_ticks + stride, tick_rate);
    if (speed <= kCreepSpeed && is_in_a_heap(manager, body)) return std::min(body.still_ticks + 1, tick_rate);
    // A rock that wobbles on two folds must not keep its whole heap awake, so a moment of a little more is forgiven.
    return speed <= kStillSpeed * 2 ? std::max(std::min(body.still_ticks, stride * tick_rate / 2) - stride, 0) : 0;
}

}  // namespace crumple::sim
