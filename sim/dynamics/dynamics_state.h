#pragma once

#include <vector>

#include "sim/dynamics/body.h"
#include "sim/dynamics/pair.h"

namespace crumple::sim {

struct DynamicsState {
    /// In order of slot.
    std::vector<BodyState> bodies;
    /// The ids that the next bodies get.
    std::vector<BodyId> free_ids;
    std::vector<Pair> pairs;

    CRUMPLE_FIELDS(DynamicsState, bodies, free_ids, pairs)
};

}  // namespace crumple::sim
