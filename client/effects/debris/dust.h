#pragma once

#include <vector>

#include "client/effects/common/frame_builder.h"
#include "client/effects/common/random_floats.h"
#include "client/math/vectors.h"

namespace crumple::client {

/// Puffs that spread, rise and thin out. It never allocates once it is made.
class Dust {
public:
    /// The oldest goes to make room for any more.
    static constexpr std::size_t kMaxPuffs = 256;

    Dust() { puffs_.reserve(kMaxPuffs); }

    /// `radius` is that of what raised it.
    void raise(const Place& place, float radius, glm::vec3 velocity, Colour colour);

    void update(float seconds);
    void draw(FrameBuilder& builder) const;

private:
    struct Puff {
        Place place;
        glm::vec3 velocity;
        float radius;
        float life;
        Colour colour;
        float age = 0;
    };

    std::vector<Puff> puffs_;
    RandomFloats random_{0};
};

}  // namespace crumple::client
