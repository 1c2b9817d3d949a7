#pragma once

#include <string>
#include <vector>

namespace crumple::sim {
class World;
}

namespace crumple::content {

/// A line for each structure that has bonds: its mass, its anchors, and the bonds that its own weight loads most. Then
/// one for each anchored side that touches nothing. Instances that stand alone and alike share their lines.
std::vector<std::string> structure_notes(const sim::World& world);

}  // namespace crumple::content
