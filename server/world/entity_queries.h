#pragma once

#include "crumple/world.h"
#include "sim/world/world.h"

namespace crumple::server {

/// Each takes a command of its own kind, and throws InputError for a mistake in it.
std::optional<RayResult> answer_raycast(const sim::World& world, const Command& ray);
std::optional<RayResult> answer_sweep(const sim::World& world, const Command& path);
std::vector<std::string> answer_overlap(const sim::World& world, const Command& volume);

EntityPose real_pose(const sim::Pose& pose);

/// Both for an entity that is there.
EntityState state_of(const sim::World& world, sim::EntityId entity);
EntityDetails details_of(const sim::World& world, sim::EntityId entity);

}  // namespace crumple::server
