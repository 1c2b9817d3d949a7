// An anchored side holds where it touches the ground: anything static that it is not bonded to. Where it touches
// another instance, their junctions hold it instead. One that touches nothing at all is fixed to the world.
//
// No record is kept of what a footing stands on. When a static body changes or goes, the feet beside it are tried
// against what it was and against what is there now.
#pragma once

#include <vector>

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// Things that are placed by eye seldom meet exactly.
inline constexpr Length kFootingReach = 0.02_m;

/// A static body beside an instance.
struct Abutment {
    EntityId entity;
    SharedShape shape;
    /// In the instance's frame.
    Transform placement;
    /// Set if the two can be bonded.
    std::optional<Carrier> bondable;
    /// Junctions join the two, perhaps through others. No part of it is then ground, or each could hold the other up.
    bool is_of_structure = false;
};

/// Where a frame stands in another, unless the two are too far apart to touch.
std::optional<Transform> placement_in(const Pose& frame, const Pose& other);

/// The carriers in this header are ones that stand.
std::vector<Abutment> neighbours_of(const BreakableStore& store, const Carrier& carrier);

/// Finds what its anchored sides touch. A footing that was bare stays so. Returns the edges that have become bare.
std::vector<EdgeIndex> find_footings(BreakableStore& store, const Carrier& carrier);

/// Those of its anchored sides that touch nothing.
Anchors sides_in_the_air(const BreakableStore& store, const Carrier& carrier);

/// Bares the footings that touched a lost support and now touch nothing.
void release_footings(BreakableStore& store);

}  // namespace crumple::sim
