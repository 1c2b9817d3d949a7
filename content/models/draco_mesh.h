#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "content/models/gltf_file.h"

namespace crumple::content {

struct DracoAttribute {
    std::size_t width = 0;
    /// `width` numbers for each vertex. Integers are not normalised.
    std::vector<double> values;
};

struct DracoMesh {
    /// Three for each triangle.
    std::vector<std::uint32_t> indices;
    /// By the ids that the glTF extension lists.
    std::map<std::size_t, DracoAttribute> attributes;
};

/// Decodes what a primitive's KHR_draco_mesh_compression `extension` points to.
DracoMesh decode_draco(GltfFile& file, const GltfValue& extension);

}  // namespace crumple::content
