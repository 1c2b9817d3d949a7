// From a joint entity's definition to a joint between bodies.
#pragma once

#include "sim/core/world_core.h"
#include "sim/joints/joint.h"

namespace crumple::sim {

/// Throws InputError for a definition outside the limits.
void check_joint(const JointDef& def);

/// The bodies that a side may be fixed to. There are none while the joint has to wait for it, and for the world.
std::vector<BodyId> bodies_for(const WorldCore& core, const JointSide& side);

/// As the bodies stand now. Neither side may be waited for. If an end is out of its body's reach, or a tether would
/// be too long, the joint is broken from the start.
Joint make_joint(const WorldCore& core, const JointDef& def, const Pose& pose);

}  // namespace crumple::sim
