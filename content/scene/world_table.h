#pragma once

#include "content/scene/field.h"
#include "sim/core/settings.h"

namespace crumple::content {

/// [world], which may be absent.
sim::WorldSettings read_world(const Field& table);

}  // namespace crumple::content
