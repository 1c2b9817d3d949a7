#pragma once

#include "sim/math/fields.h"
#include "sim/math/rotation.h"

namespace crumple::sim {

/// Where a frame stands in the world.
struct Pose {
    WorldPoint position;
    Quat rotation;

    WorldPoint to_world(const Offset& local) const { return position + rotate(rotation, local); }
    /// The point must be within kMaxOffset.
    Offset to_local(const WorldPoint& point) const {
        return unrotate(basis_of(rotation), offset_between(position, point));
    }

    CRUMPLE_FIELDS(Pose, position, rotation)
};

}  // namespace crumple::sim
