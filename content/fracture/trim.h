#pragma once

#include <vector>

#include "content/geometry/vec3d.h"

namespace crumple::content {

struct TrimmedHull {
    std::vector<Vec3d>& corners;
    /// Whether it may be emptied, if it is all but buried in the other.
    bool is_spare = false;
};

/// If two hulls overlap, cuts back the one that loses less by it, or else the other. It leaves them as they are if
/// neither can give way.
void trim_overlap(const std::array<TrimmedHull, 2>& hulls);

}  // namespace crumple::content
