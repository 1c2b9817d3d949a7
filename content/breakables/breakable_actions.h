#pragma once

#include "content/scene/tables.h"

namespace crumple::content {

/// The operations on breakables, shots, pushes and tuning.
std::vector<ActionTable> breakable_actions();

}  // namespace crumple::content
