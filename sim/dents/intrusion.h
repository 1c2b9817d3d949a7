// The metal that a step of a crash has left inside what it hit.
#pragma once

#include <vector>

#include "sim/dents/dentable.h"
#include "sim/dynamics/body.h"

namespace crumple::sim {

/// The corners and lattice crossings of the dented surface that have gone into the obstacle through one face. `face` is
/// a point of that, and `inward` is its normal; both are in the frame of `body`.
std::vector<Intrusion> find_intrusions(const Dentable& dents, const Body& body, const Body& obstacle,
                                       const Offset& face, const Direction& inward);

}  // namespace crumple::sim
