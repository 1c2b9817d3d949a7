#pragma once

#include "sim/math/fields.h"
#include "sim/math/units.h"

namespace crumple::sim {

struct WheelPose {
    /// Positive turns right.
    Angle steer;
    /// How far it has rolled, from 0 up to a turn.
    Angle roll;
    /// How far the suspension has let it down from its place at rest.
    Length drop;
    bool contact = false;

    CRUMPLE_FIELDS(WheelPose, steer, roll, drop, contact)
};

}  // namespace crumple::sim
