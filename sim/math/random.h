#pragma once

#include <cstdint>

#include "sim/math/hash.h"

namespace crumple::sim {

/// SplitMix64. The standard library's distributions differ between implementations, so none is used.
struct Random {
    std::uint64_t state = 0;

    std::uint64_t next() { return scramble(state += 0x9e3779b97f4a7c15); }

    /// From 0 to count - 1.
    std::uint32_t below(std::uint32_t count) { return static_cast<std::uint32_t>(((next() >> 32) * count) >> 32); }

    /// From 0 up to 1.
    Ratio fraction() { return {static_cast<std::int32_t>(next() >> 34)}; }

    template <Quantity T>
    T between(T low, T high) {
        return low + (high - low) * fraction();
    }

    CRUMPLE_FIELDS(Random, state)
};

}  // namespace crumple::sim
