#pragma once

#include "content/reading/scene_builder.h"
#include "content/reading/table_rows.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {

const Keys& breakable_keys();

sim::EntityKind read_breakable(const Field& table, SceneBuilder& builder);

/// The type that a table's `type`, or its `shape` and `fracture`, describe, in its `material`.
sim::BreakableType read_type(const Field& table, SceneBuilder& builder);

/// `anchor`, `flags` and `awaits`.
sim::BreakableDef read_instance_keys(const Field& table);

/// The operations on breakables, shots, pushes and tuning.
std::vector<ActionTable> breakable_actions();

}  // namespace crumple::content
