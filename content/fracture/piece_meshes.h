#pragma once

#include <span>
#include <vector>

#include "content/fracture/pieces.h"

namespace crumple::content {

struct PieceMesh {
    /// The model's own triangles, with its materials.
    ModelMesh skin;
    /// The lids and edges that close the model, and the faces that a break uncovers. Their UVs are in metres.
    ModelMesh patches;
    ModelMesh interior;
};

/// One for each piece of a cutting of the solid that has this skin.
std::vector<PieceMesh> meshes_of(const ModelMesh& skin, const Cutting& cutting, std::span<const Piece> pieces);

}  // namespace crumple::content
