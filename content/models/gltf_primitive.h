#pragma once

#include <span>

#include "content/models/gltf_file.h"
#include "content/models/gltf_materials.h"
#include "content/models/model_builder.h"

namespace crumple::content {

/// The triangles of one primitive; none for points and lines. `joints` has each joint's transform from the mesh's bind
/// pose to the model, or is empty for a mesh without a skin.
ModelMesh read_gltf_primitive(GltfFile& file, const GltfValue& primitive, std::span<const Affine3d> joints,
                              GltfMaterials& materials, ModelBuilder& builder);

}  // namespace crumple::content
