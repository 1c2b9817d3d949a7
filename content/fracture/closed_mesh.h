#pragma once

#include <optional>
#include <vector>

#include "content/fracture/polyhedron.h"
#include "content/models/model.h"

namespace crumple::content {

/// Any mesh, made to enclose a solid.
struct ClosedMesh {
    /// Every edge is run along as often one way as the other, so they wind around each point a whole number of times.
    std::vector<Triangle3d> boundary;
    /// The far sides of sheets, which look like the near sides.
    ModelMesh backs;
    /// Lids over holes and edges around sheets, which are in `boundary` but have no looks in the model.
    std::vector<std::vector<Triangle3d>> patches;
};

/// Puts a lid on each hole, and thickens each sheet: a connected surface that is more hole than not. With `shell`,
/// every surface is a sheet of that thickness.
ClosedMesh close_mesh(const ModelMesh& mesh, std::optional<double> shell);

}  // namespace crumple::content
