#pragma once

#include <cstdint>

#include "sim/math/hash.h"
#include "sim/math/random.h"
#include "sim/math/units.h"

namespace crumple::sim {

/// All that goes into a world's hash but its tick. They stay the same while nothing happens, so a log needs them only
/// once to know the hash of every such tick.
struct HashParts {
    /// Of the settings and assets.
    std::uint64_t fixed = 0;
    std::uint32_t next_entity = 0;
    Random random;
    std::uint64_t structure = 0;
    std::uint64_t dynamics = 0;
    std::uint64_t systems = 0;

    std::uint64_t hash_at(Tick tick) const {
        return hash_of(tick, fixed, next_entity, random, structure, dynamics, systems);
    }

    CRUMPLE_FIELDS(HashParts, fixed, next_entity, random, structure, dynamics, systems)
};

}  // namespace crumple::sim
