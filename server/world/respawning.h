#pragma once

#include <span>

#include "sim/world/world.h"

namespace crumple::server {

/// Where an entity that has a main body can arrive without being inside anything that moves: the first of these that is
/// clear. Its own start; the start of a seat like it; a place beside its own, on the same ground; one above its own.
/// `earlier` are the commands that come before in the same step, since they may send others there.
sim::Pose clear_start(const sim::World& world, sim::EntityId entity, std::span<const sim::EntityId> seats,
                      std::span<const sim::Command> earlier);

}  // namespace crumple::server
