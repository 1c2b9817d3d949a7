#pragma once

#include "content/scene/scene_builder.h"
#include "sim/fragments/breakable_type.h"

namespace crumple::content {

/// Fractures a table's `shape` as its `fracture` says.
sim::BreakableType read_fractured_type(const Field& table, const sim::Substance& substance, SceneBuilder& builder);

}  // namespace crumple::content
