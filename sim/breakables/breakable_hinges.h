// A hinged group is part of its parent's body while it is latched. It then swings, as a body of its own, on a joint
// whose ends are on the parent and on the group. Those joints are all the state that there is.
#pragma once

#include <span>

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// For a group whose latch has just broken, once it and its parent are in different bodies.
void hang(BreakableStore& store, const Instance& instance, GroupIndex group, const Cause& cause);

/// Breaks the hinge that a group swings on, if it does.
void tear_off(BreakableStore& store, EntityId entity, GroupIndex group, const Cause& cause);

/// Removes the hinges and bars with an end on any group of the body but these, which are in order.
void drop_own_joints(JointSet& joints, BodyId body, std::span<const GroupIndex> groups_left);

/// After a step: tears off what could not hold, and latches what has swung shut.
void follow_hinges(BreakableStore& store);

/// After a change to the tuning or to the instance's flags.
void retune_hinges(BreakableStore& store, EntityId entity);

/// Throws InputError unless each of these joints that a breakable owns is a bar, or the hinge of one of its groups.
void check_hinges(const BreakableStore& store, std::span<const Joint> joints);

}  // namespace crumple::sim
