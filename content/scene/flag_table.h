#pragma once

#include "content/scene/scene_builder.h"

namespace crumple::content {

sim::EntityKind read_flag(const Field& table, SceneBuilder& builder);

}  // namespace crumple::content
