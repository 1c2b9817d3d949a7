#pragma once

#include "content/reading/scene_builder.h"

namespace crumple::content {

Keys water_keys();
sim::EntityKind read_water(const Field& table, SceneBuilder& builder);

}  // namespace crumple::content
