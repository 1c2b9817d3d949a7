#pragma once

#include <vector>

#include "content/models/model.h"
#include "sim/collision/shape_def.h"

namespace crumple::content {

/// Covers the solid that a mesh encloses with at most `max_hulls` convex hulls, or fewer if they fit it well: a convex
/// mesh gives one. The mesh need not be closed, and a sheet is given a little thickness. Every hull is valid.
/// Throws InputError if the mesh is beyond the limits for shapes.
std::vector<sim::HullDef> decompose(const ModelMesh& mesh, int max_hulls);

}  // namespace crumple::content
