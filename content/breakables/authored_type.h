#pragma once

#include "content/scene/scene_builder.h"
#include "sim/fragments/breakable_type.h"

namespace crumple::content {

/// A type that is written out as groups. The table is the root, and lists the others under `group`. `material`, if it
/// is present, takes the place of the root's own.
sim::BreakableType read_authored_type(const Field& table, const Field& material, SceneBuilder& builder);

}  // namespace crumple::content
