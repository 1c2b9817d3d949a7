#pragma once

#include "content/scene/scene_builder.h"

namespace crumple::content {

Keys body_keys();
sim::EntityKind read_body(const Field& table, SceneBuilder& builder);

}  // namespace crumple::content
