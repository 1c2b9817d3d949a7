#pragma once

#include "content/reading/field.h"
#include "sim/core/settings.h"

namespace crumple::content {

/// [world], which may be absent.
Keys world_keys();
sim::WorldSettings read_world(const Field& table);

}  // namespace crumple::content
