#pragma once

#include <cstdint>

#include "client/math/vectors.h"
#include "sim/math/random.h"

namespace crumple::client {

/// Random floats, for what need not be the same on every client.
class RandomFloats {
public:
    explicit RandomFloats(std::uint64_t seed) : random_{seed} {}

    float between(float low, float high) {
        return low + (high - low) * static_cast<float>(random_.next() >> 40) * 0x1p-24F;
    }
    /// Up to `reach` either way on each axis.
    glm::vec3 vector(float reach) {
        return glm::vec3{between(-reach, reach), between(-reach, reach), between(-reach, reach)};
    }

private:
    sim::Random random_;
};

}  // namespace crumple::client
