#pragma once

#include <vector>

#include "content/reading/scene_builder.h"
#include "content/reading/table_rows.h"

namespace crumple::content {

Keys vehicle_keys();
sim::EntityKind read_vehicle(const Field& table, SceneBuilder& builder);

std::vector<ActionTable> vehicle_actions();

}  // namespace crumple::content
