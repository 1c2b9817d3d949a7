#pragma once

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// Nothing stops a kinematic body, so it has no contacts with what is anchored.
class KinematicRams {
public:
    /// Before a step: breaks off the pieces that such a body is about to move into.
    void break_ahead(BreakableStore& store);

private:
    std::vector<BodyId> moved_;
    std::vector<BodyId> near_;
};

}  // namespace crumple::sim
