#pragma once

#include <span>

#include "content/models/gltf_file.h"
#include "content/models/gltf_materials.h"
#include "content/models/model_builder.h"

namespace crumple::content {

struct GltfJoint {
    /// The file's index for it.
    std::uint32_t node = 0;
    /// From the mesh's bind pose to the model.
    Affine3d transform;
};

/// The triangles of one primitive; none for points and lines. `joints` is empty for a mesh without a skin.
ModelMesh read_gltf_primitive(GltfFile& file, const GltfValue& primitive, std::span<const GltfJoint> joints,
                              GltfMaterials& materials, ModelBuilder& builder);

}  // namespace crumple::content
