#pragma once

#include "content/reading/table_rows.h"

namespace crumple::content {

/// [[character]].
Keys character_keys();
sim::EntityKind read_character(const Field& table, SceneBuilder& builder);

std::vector<ActionTable> character_actions();

}  // namespace crumple::content
