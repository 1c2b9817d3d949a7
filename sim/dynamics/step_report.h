#pragma once

#include <cstddef>
#include <vector>

#include "sim/dynamics/body_def.h"

namespace crumple::sim {

/// Two bodies that began to push each other at speed.
struct Hit {
    BodyId a = BodyId::kNone;
    BodyId b = BodyId::kNone;
    WorldPoint point;
    /// From a to b.
    Direction normal;
    Speed speed;
    /// Of the whole pair, in this tick.
    Impulse impulse;
    SurfaceId surface_a{};
    SurfaceId surface_b{};
};

/// A body came into a sensor or left it.
struct SensorChange {
    BodyId sensor = BodyId::kNone;
    BodyId visitor = BodyId::kNone;
    bool entered = false;
};

struct StepReport {
    std::vector<Hit> hits;
    std::size_t contacts = 0;
};

}  // namespace crumple::sim
