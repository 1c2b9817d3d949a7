#pragma once

#include <algorithm>
#include <optional>

#include "sim/collision/separation.h"
#include "sim/math/pose.h"

namespace crumple::sim {

/// The part of a ray that is near something, in that thing's frame. Its offsets stay within what can be rotated.
struct NearRay {
    Segment local;
    /// How far along the whole ray it starts.
    Length skipped;
};

/// Nothing if the ray stays well over `reach` from the pose.
inline std::optional<NearRay> ray_near(const Pose& pose, Length reach, const WorldPoint& from,
                                       const Polar<Length>& path) {
    const auto nearest = to<Length>(dot(wide(offset_between(from, pose.position)), path.direction));
    const Length skipped = std::clamp(nearest - reach, Length{}, path.length);
    const WorldPoint start = from + along(path.direction, skipped);
    if (component_sum(offset_between(pose.position, start)) > std::min(reach * 4, kMaxOffset / 2)) return std::nullopt;
    return NearRay{{pose.to_local(start), unrotate(basis_of(pose.rotation), path.direction),
                    std::min(path.length - skipped, reach * 2)},
                   skipped};
}

}  // namespace crumple::sim
