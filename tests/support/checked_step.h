#pragma once

#include <span>

#include "sim/joints/fine.h"
#include "sim/math/assert.h"
#include "sim/world/world.h"

namespace crumple::sim {

/// A step that ends with a check of the whole world, in a build without assertions too. Benchmarks share the tests'
/// scenes, and must time the step alone.
inline void checked_step_at_limits(World& world, std::span<const Command> commands = {}) {
    world.step(commands);
#ifndef CRUMPLE_BENCHMARK
    if constexpr (!kHasAssertions) world.check_invariants();
#endif
}

/// The same for an ordinary scene, in which the joint solver must also keep within its range.
inline void checked_step(World& world, std::span<const Command> commands = {}) {
    const std::uint64_t wrapped_before = wrapped_fines;
    checked_step_at_limits(world, commands);
    CRUMPLE_INVARIANT(wrapped_fines == wrapped_before, "the joint solver has overflowed");
}

}  // namespace crumple::sim
