#pragma once

#include "content/reading/scene_builder.h"
#include "protocol/effects/effect_set.h"

namespace crumple::content {

/// Without `position` and `rotation`.
const Keys& cloth_keys();

/// It leaves the holder and the placement to the caller.
protocol::ClothDef read_cloth(const Field& table, SceneBuilder& builder);

}  // namespace crumple::content
