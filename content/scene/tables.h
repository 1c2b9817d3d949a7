// Everything that a scene can hold. A new kind of entity or command is one row in tables.cpp.
#pragma once

#include <string_view>
#include <vector>

#include "content/reading/table_rows.h"

namespace crumple::content {

const std::vector<EntityTable>& entity_tables();
const std::vector<ActionTable>& action_tables();
/// Top-level tables that entities refer to, which their readers find through SceneBuilder::root().
const Keys& preset_tables();

}  // namespace crumple::content
