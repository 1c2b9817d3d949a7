#pragma once

#include "content/reading/field.h"
#include "content/reading/loaded_scene.h"

namespace crumple::content {

/// [rules], which may be absent. It reads a script and every module that this requires, so that nothing needs their
/// files afterwards.
RulesChoice read_rules(const Field& table);

}  // namespace crumple::content
