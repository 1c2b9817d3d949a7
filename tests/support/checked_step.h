#pragma once

#include <span>

#include "sim/math/assert.h"
#include "sim/world/world.h"

namespace crumple::sim {

/// A step that ends with a check of the whole world, in a build without assertions too. Benchmarks share the tests'
/// scenes, and must time the step alone.
inline void checked_step(World& world, std::span<const Command> commands = {}) {
    world.step(commands);
#ifndef CRUMPLE_BENCHMARK
    if constexpr (!kHasAssertions) world.check_invariants();
#endif
}

}  // namespace crumple::sim
