// The commands that put entities back.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "server/world/scene_entities.h"
#include "sim/world/world.h"

namespace crumple::server {

/// Where an entity that has a main body can arrive without being inside anything that moves: the first of these that is
/// clear. Its own start; the start of a seat like it; a place beside its own, on the same ground; one above its own.
/// `earlier` are the commands that come before in the same step, since they may send others there.
sim::Pose clear_start(const sim::World& world, sim::EntityId entity, std::span<const sim::EntityId> seats,
                      std::span<const sim::Command> earlier);

/// Makes the entity whole and puts it where it began. If it has gone and is the scene's, it is spawned again.
/// Returns false if there is none such.
bool add_reset(const sim::World& world, const SceneEntities& scene, std::string_view name,
               std::vector<sim::Command>& commands);

/// The same for every entity of the world and of the scene, but that those which are `doomed` are removed.
std::vector<sim::Command> reset_all(const sim::World& world, const SceneEntities& scene,
                                    const std::set<sim::EntityId>& doomed = {});

/// Puts back gravity, and how things break.
std::vector<sim::Command> reset_settings(const sim::World& world);

}  // namespace crumple::server
