#pragma once

#include <memory>

#include "sim/world/system.h"

namespace crumple::sim {

class WorldCore;

/// Walls, props and windows that break. Throws InputError for settings outside the limits.
std::unique_ptr<System> make_breakable_system(WorldCore& core);

}  // namespace crumple::sim
