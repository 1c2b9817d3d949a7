#pragma once

#include "sim/breakables/fabric.h"

namespace crumple::sim {

/// What is left of a body once edges have broken. Every list is in order, and has a solid group.
struct Parts {
    /// All that still reaches the world, which may be nothing.
    std::vector<GroupIndex> anchored;
    /// Each is connected.
    std::vector<std::vector<GroupIndex>> loose;
};

Parts split(const Fabric& fabric);

/// The edges across the middle of a part that is too long to move as one body, or none if it is not.
std::vector<EdgeIndex> edges_to_shorten(const Fabric& fabric, std::span<const GroupIndex> part);

}  // namespace crumple::sim
