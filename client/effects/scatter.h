#pragma once

#include <cstdint>

#include "client/effects/float4.h"
#include "sim/math/random.h"

namespace crumple::client {

/// Random floats, for what need not be the same on every client.
class Scatter {
public:
    explicit Scatter(std::uint64_t seed) : random_{seed} {}

    float between(float low, float high) {
        return low + (high - low) * static_cast<float>(random_.next() >> 40) * 0x1p-24F;
    }
    /// Up to `reach` either way on each axis.
    Float4 vector(float reach) {
        return Float4{between(-reach, reach), between(-reach, reach), between(-reach, reach)};
    }

private:
    sim::Random random_;
};

}  // namespace crumple::client
