// What a designer wants to know of a structure before anything has hit it.
#pragma once

#include "sim/breakables/stress_analysis.h"

namespace crumple::sim {

class BreakableKind;

struct StructureSurvey {
    /// The area over which it is fixed to the world. It is 0 for one that hangs by its root's link.
    Area footing;
    /// Under its own weight, the greatest first.
    std::vector<BondLoad> most_loaded;
};

/// Of an anchored instance, with gravity in its type's frame. It solves at once, under no budget.
StructureSurvey survey_structure(const BreakableKind& kind, const Anchors& anchors, const Vec3<Acceleration>& gravity,
                                 std::size_t bonds);

}  // namespace crumple::sim
