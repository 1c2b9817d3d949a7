// The actions that need no particular kind of entity.
#pragma once

#include "content/reading/targets.h"
#include "sim/core/command.h"

namespace crumple::content {

sim::Command read_spawn(const Field& action, const Targets& targets);
sim::Command read_remove(const Field& action, const Targets& targets);
sim::Command read_teleport(const Field& action, const Targets& targets);
sim::Command read_set_velocity(const Field& action, const Targets& targets);
sim::Command read_impact(const Field& action, const Targets& targets);
sim::Command read_explode(const Field& action, const Targets& targets);
sim::Command read_repair(const Field& action, const Targets& targets);
sim::Command read_set_body(const Field& action, const Targets& targets);
sim::Command read_tune_vehicle(const Field& action, const Targets& targets);
sim::Command read_set_gravity(const Field& action, const Targets& targets);
sim::Command read_raycast(const Field& action, const Targets& targets);
sim::Command read_sweep(const Field& action, const Targets& targets);
sim::Command read_overlap(const Field& action, const Targets& targets);
sim::Command read_set_data(const Field& action, const Targets& targets);

}  // namespace crumple::content
