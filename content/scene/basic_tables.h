// [[body]] and [[flag]], which have no folder of their own.
#pragma once

#include "content/reading/scene_builder.h"

namespace crumple::content {

Keys body_keys();
sim::EntityKind read_body(const Field& table, SceneBuilder& builder);

sim::EntityKind read_flag(const Field& table, SceneBuilder& builder);

}  // namespace crumple::content
