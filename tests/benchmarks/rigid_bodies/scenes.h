#pragma once

#include <string>
#include <vector>

#include "tests/sim/support/real.h"

namespace crumple::sim::test {

/// A box, or a hull if it has points. It is static if it has no density.
struct PlainBody {
    Real3 position;
    Real3 size;
    std::vector<Real3> points;
    double density = 0;
};

/// The same work for every engine: 60 ticks a second, gravity of 10 m/s^2, friction of 0.6, and nothing sleeps.
struct PlainScene {
    static constexpr double kGravity = 10;
    static constexpr double kFriction = 0.6;

    std::string name;
    int ticks = 0;
    std::vector<PlainBody> bodies;
};

struct Measurement {
    double milliseconds_per_tick = 0;
    /// Of the last body, which is on top. It shows that speed was not bought with sagging.
    double last_height = 0;
    /// Of the time, outside the loops that threads can share.
    double serial_share = 1;
};

std::vector<PlainScene> benchmark_scenes();

/// With Bullet's default solver settings.
Measurement run_in_bullet(const PlainScene& scene);

}  // namespace crumple::sim::test
