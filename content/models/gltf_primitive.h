#pragma once

#include <span>
#include <vector>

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

/// How a mesh is bent before it is read.
struct GltfPose {
    /// Empty for a mesh without a skin.
    std::span<const GltfJoint> joints;
    /// Of its morph targets.
    std::vector<double> weights;
};

/// The triangles of one primitive; none for points and lines.
ModelMesh read_gltf_primitive(GltfFile& file, const GltfValue& primitive, const GltfPose& pose,
                              GltfMaterials& materials, ModelBuilder& builder);

}  // namespace crumple::content
