#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "client/effects/frame.h"
#include "client/effects/particles/lanes.h"

namespace crumple::client {

/// Keeps a cloth's particles apart, as balls that are too large to slip through its cells.
class SelfContacts {
public:
    /// `spacing` is the longest edge along the weave.
    SelfContacts(std::span<const Float4> rest, float spacing);

    /// Lists the pairs that might meet in the next slice of time. `points` is by particle.
    void find(std::span<const Float4> points, const Box& bounds, const Slots& slots);
    void solve(VectorView positions, std::span<const float> inverse_masses) const;

private:
    std::vector<Float4> rest_;
    float distance_;
    /// Each particle's place along the cloth's longest side, and its number.
    std::vector<std::pair<float, std::uint32_t>> order_;
    /// Of slots.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs_;
};

}  // namespace crumple::client
