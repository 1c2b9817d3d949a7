#pragma once

#include "sim/breakables/support_graph.h"

namespace crumple::sim {

/// A push on one group of a body.
struct Push {
    GroupIndex group = 0;
    /// In the type's frame.
    Direction direction;
    /// That of the whole body, or 0 if it is anchored. A free body gives way, so only part of a push reaches its bonds.
    Mass free_mass;
    /// How long a push lasts that is a load and not a hit. A bond then holds what its strength carries in that time.
    Duration lasting;
};

/// The weakest place at which a push can break a body.
struct Hold {
    /// The largest push that breaks nothing.
    Impulse impulse = Impulse::largest();
    /// What gives way under a larger one. Empty if nothing can.
    std::vector<EdgeIndex> edges;
};

/// Looks at the bonds around the group and around ever larger patches of its neighbours, up to a fixed number, and at
/// the links that the push reaches through the tree.
Hold weakest_hold(const SupportGraph& graph, const Push& push);

/// What a hit that `hold` withstands does to it.
std::vector<EdgeDamage> wear_from(const SupportGraph& graph, const Hold& hold, Impulse hit);

}  // namespace crumple::sim
