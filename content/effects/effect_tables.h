// The rows that effects add to a scene's tables.
#pragma once

#include "content/reading/table_rows.h"

namespace crumple::content {

EntityTable cloth_table();
EntityTable rope_table();
EntityTable pane_table();

/// Without `position` and `rotation`.
const Keys& rope_keys();

/// What a body, a breakable, a vehicle or a type of one may have. EffectsReader reads these.
const Keys& attached_effect_keys();

}  // namespace crumple::content
