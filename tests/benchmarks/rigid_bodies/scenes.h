#pragma once

#include <string>
#include <vector>

#include "sim/dynamics/body_def.h"
#include "tests/sim/support/real.h"

namespace crumple::sim::test {

/// A box if it has a size, a sphere if it has a radius, a mesh if it has indices, and otherwise a hull.
struct PlainShape {
    Real3 size;
    double radius = 0;
    std::vector<Real3> points;
    std::vector<int> indices;
};

struct PlainBody {
    Real3 position;
    /// Several make a compound.
    std::vector<PlainShape> shapes;
    Motion motion = Motion::kDynamic;
    double density = 1000;
    double friction = 0.6;
    Real3 velocity;
    Real3 spin;
    /// Such bodies pass through each other.
    bool is_in_group = false;
};

struct PlainBallJoint {
    std::size_t first = 0;
    std::size_t second = 0;
    Real3 position;
};

/// The same work for every engine: 60 ticks a second, gravity of 10 m/s^2, and nothing sleeps.
struct PlainScene {
    static constexpr double kGravity = 10;

    std::string name;
    int ticks = 0;
    std::vector<PlainBody> bodies;
    std::vector<PlainBallJoint> joints;
};

struct Measurement {
    double milliseconds_per_tick = 0;
    /// Of the bodies' centres at the end. It shows that the work was the same, and that speed was not bought with
    /// sagging.
    double mean_height = 0;
    /// Of the time, outside the loops that threads can share.
    double serial_share = 1;
};

std::vector<PlainScene> benchmark_scenes();

/// With Bullet's default solver settings.
Measurement run_in_bullet(const PlainScene& scene);

}  // namespace crumple::sim::test
