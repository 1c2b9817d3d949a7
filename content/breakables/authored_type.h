#pragma once

#include "content/breakables/type_looks.h"

namespace crumple::content {

/// A type that is written out as groups. The table is the root, and lists the others under `group`. `material`, if it
/// is present, takes the place of the root's own.
BakedType read_authored_type(const Field& table, const Field& material, SceneBuilder& builder);

}  // namespace crumple::content
