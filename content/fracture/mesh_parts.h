#pragma once

#include <vector>

#include "content/fracture/mesh_solid.h"
#include "content/fracture/pieces.h"

namespace crumple::content {

/// Cuts a mesh's solid along Voronoi cells, and then cuts the parts whose hulls hold the most air. Throws InputError if
/// it has no volume.
Cutting cut_mesh(MeshSolid& solid, const FractureOptions& options);

}  // namespace crumple::content
