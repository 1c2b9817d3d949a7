#pragma once

#include <memory>

#include "sim/world/world_core.h"

namespace crumple::sim {

/// People on foot. Each is a kinematic capsule that other bodies meet as if it had the character's mass.
std::unique_ptr<System> make_character_system(WorldCore& core);

}  // namespace crumple::sim
