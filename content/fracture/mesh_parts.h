#pragma once

#include "content/fracture/mesh_solid.h"
#include "content/fracture/pieces.h"

namespace crumple::content {

/// Cuts a mesh's solid along Voronoi cells, and then cuts the parts whose hulls hold the most air. `whole` fills the
/// solid, and has a volume.
Cutting cut_mesh(MeshSolid& solid, const Filling& whole, const FractureOptions& options);

}  // namespace crumple::content
