#pragma once

#include <vector>

#include "content/models/vec3d.h"

namespace crumple::content {

/// If the hulls of two sets of points overlap, cuts back the one that loses less by it. It leaves them as they are if
/// that would take most of it.
void trim_overlap(std::vector<Vec3d>& first, std::vector<Vec3d>& second);

}  // namespace crumple::content
