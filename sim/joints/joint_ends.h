// How the ends of joints follow bodies that split, merge or are put elsewhere.
#pragma once

#include <span>

#include "sim/core/world_core.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

/// Moves the ends on these parts, which are in order, to another body with the same frame for its shapes.
void carry_joint_ends(JointSet& joints, BodyId from, BodyId onto, std::span<const PartIndex> parts);
/// The same for the ends of entities' joints that are in a box of that frame.
void carry_joint_ends(JointSet& joints, BodyId from, BodyId onto, const Aabb& box);

/// Moves the end of each entity's joint to the nearest of these bodies. They keep their place.
void hand_over_joint_ends(const Dynamics& dynamics, JointSet& joints, BodyId from, std::span<const BodyId> bodies);

/// Breaks the joints with an end on any part of the body but these, which are in order.
void drop_joint_ends(JointSet& joints, BodyId body, std::span<const PartIndex> parts_left);

/// For a Teleport or a SetVelocity, before the main body changes: does the same to the dynamic bodies of its own entity
/// that hang on it.
void bring_joined_parts(WorldCore& core, const JointSet& joints, const Command& command);

/// Of these bodies, that with the surface nearest to a point. Its `body` is BodyId::kNone if there are none.
BodyHit nearest_of(const Dynamics& dynamics, std::span<const BodyId> bodies, const WorldPoint& point);

}  // namespace crumple::sim
