#pragma once

#include <memory>

namespace crumple::sim {

class System;
class WorldCore;

/// Solves and saves all of a world's joints, and owns those that are entities. It must come after each system that owns
/// others, so that those can remove theirs before a body goes.
std::unique_ptr<System> make_joint_system(WorldCore& core);

}  // namespace crumple::sim
