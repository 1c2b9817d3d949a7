// When a body has been still for long enough to sleep.
#pragma once

#include "sim/dynamics/body_manager.h"

namespace crumple::sim {

/// A body is still while no point of it moves faster than about this.
inline constexpr Speed kStillSpeed = 0.03_mps;
/// Rigid pieces under slabs of a hundred times their mass squeeze about for minutes, where real ones lock. So in a
/// heap, rubble that stays under this is still too, though it must do so for twice as long.
inline constexpr Speed kCreepSpeed = 0.25_mps;

/// Others rattle on the spot, between slabs or on their bars. One that stays this near to its place is still as well.
inline constexpr Displacement kRattleReach = to<Displacement>(0.04_m);

/// After half a second. Rubble counts twice for each tick in which it is really still.
inline bool is_ready_to_sleep(const Body& body, const Timing& timing) {
    return (body.traits.rubble ? 1 : 2) * body.still_ticks >= timing.tick_rate;
}

/// For a dynamic body that has just moved, with its fastest point at this speed.
void count_stillness(const BodyManager& manager, Body& body, Speed speed, const Wander& movement);

}  // namespace crumple::sim
