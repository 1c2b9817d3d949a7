#pragma once

#include <memory>

#include "sim/world/system.h"

namespace crumple::sim {

class WorldCore;

/// Plain impulses and forces.
std::unique_ptr<System> make_shove_system(WorldCore& core);

}  // namespace crumple::sim
