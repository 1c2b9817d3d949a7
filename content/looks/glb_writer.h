#pragma once

#include <string>

#include "protocol/assets/look.h"
#include "sim/breakables/blueprint.h"

namespace crumple::content {

/// A GLB file of a breakable type: a node for each group, in its tree, with its pivot at its centre of mass. One with
/// no name is called piece_N or chunk_N by its index, and the root `name`.
std::string write_glb(const sim::Blueprint& blueprint, const protocol::Look& look, const std::string& name);

}  // namespace crumple::content
