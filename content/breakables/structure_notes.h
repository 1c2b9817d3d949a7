#pragma once

#include <string>
#include <vector>

#include "sim/world/scene.h"

namespace crumple::content {

/// A line for each anchored breakable that has bonds: its mass, its anchors, and the bonds that its own weight loads
/// most. Instances that stand alike share a line.
std::vector<std::string> structure_notes(const sim::Scene& scene);

}  // namespace crumple::content
