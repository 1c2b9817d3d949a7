// The rows that effects add to a scene's tables.
#pragma once

#include <vector>

#include "content/scene/tables.h"

namespace crumple::content {

/// [[cloth]], [[rope]] and [[pane]].
std::vector<EntityTable> effect_tables();

/// Without `position` and `rotation`.
const Keys& rope_keys();

/// What a body, a breakable, a vehicle or a type of one may have. EffectsReader reads these.
const Keys& attached_effect_keys();

}  // namespace crumple::content
