#pragma once

#include <span>

#include "sim/joints/fine.h"
#include "sim/math/assert.h"
#include "sim/world/world.h"

namespace crumple::sim {

/// A step that ends with a check of the whole world, in a build without assertions too. With them, it also shows that
/// the joint solver has kept within its range.
inline void checked_step(World& world, std::span<const Command> commands = {}) {
    const std::uint64_t wrapped_before = wrapped_fines;
    world.step(commands);
    CRUMPLE_INVARIANT(wrapped_fines == wrapped_before, "the joint solver has overflowed");
    if constexpr (!kHasAssertions) world.check_invariants();
}

}  // namespace crumple::sim
