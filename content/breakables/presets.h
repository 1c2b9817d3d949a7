#pragma once

#include "content/reading/scene_builder.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {

/// The preset that `material` names: one of the scene's [preset.NAME] tables, or a built-in one. Brick if it is absent.
sim::Substance read_substance(const Field& material, SceneBuilder& builder);

/// The keys of a preset that can change while a world runs.
const Keys& resistance_keys();

/// Leaves what the table does not have as it is.
void read_resistance(const Field& table, sim::Resistance& resistance);

}  // namespace crumple::content
