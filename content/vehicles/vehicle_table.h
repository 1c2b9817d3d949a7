#pragma once

#include "content/reading/scene_builder.h"
#include "content/reading/targets.h"

namespace crumple::content {

Keys vehicle_keys();
sim::EntityKind read_vehicle(const Field& table, SceneBuilder& builder);

Keys drive_keys();
sim::Command read_drive(const Field& action, const Targets& targets);

}  // namespace crumple::content
