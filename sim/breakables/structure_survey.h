// What a designer wants to know of a structure: how it stands, and what its own weight does to it.
#pragma once

#include <vector>

#include "sim/breakables/stress_analysis.h"

namespace crumple::sim {

class BreakableStore;
struct Carrier;

struct SurveyedBond {
    EntityId entity = EntityId::kNone;
    GroupIndex group = 0;
    /// The same entity, but for a junction. The group is kWorld for a footing.
    EntityId other_entity = EntityId::kNone;
    GroupIndex other_group = kWorld;
    WorldPoint point;
    /// Its stress over its strength.
    Number load;
    FailureMode mode = FailureMode::kTension;
};

struct StructureSurvey {
    /// The first is the one that was asked about.
    std::vector<EntityId> entities;
    Mass mass;
    /// The area over which it is fixed to the ground or the world. It is 0 for one that hangs by a root's link.
    Area footing;
    /// The most loaded first.
    std::vector<SurveyedBond> bonds;
};

/// Of the structure that an instance stands in. It solves at once, under no budget.
StructureSurvey survey_structure(const BreakableStore& store, const Carrier& first);

}  // namespace crumple::sim
