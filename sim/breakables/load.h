// How an anchored structure carries its own weight.
//
// Groups are taken from the farthest from an anchor to the nearest. Each connected set of those taken so far hangs only
// on its bonds to groups not yet taken, so those bonds are a section through the structure, and beam theory gives the
// stress in it from the set's weight and moment. Sums over a set merge as the sets do, so one pass checks every
// section.
#pragma once

#include "sim/breakables/support_graph.h"

namespace crumple::sim {

struct Section {
    /// Its stress over what it can carry.
    Number load;
    std::vector<EdgeIndex> edges;
};

/// The most loaded section of an anchored body, for gravity in the type's frame. A link carries any load.
Section most_loaded_section(const SupportGraph& graph, const Vec3<Acceleration>& gravity);

}  // namespace crumple::sim
