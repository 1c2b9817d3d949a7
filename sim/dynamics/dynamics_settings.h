#pragma once

#include "sim/math/vec3.h"

namespace crumple::sim {

struct DynamicsSettings {
    Vec3<Acceleration> gravity;
    int tick_rate = 60;
    bool sleep = true;
    /// A slower hit is not reported.
    Speed hit_speed;
};

}  // namespace crumple::sim
