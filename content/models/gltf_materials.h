#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "content/models/gltf_file.h"
#include "content/models/model_builder.h"

namespace crumple::content {

/// How a primitive is painted.
struct GltfLook {
    std::uint32_t material = 0;
    bool is_textured = false;
    /// The n of the TEXCOORD_n that the colour texture uses.
    std::size_t uv_set = 0;
    /// From KHR_texture_transform. It is applied to the vertices, as (u, v, 0).
    Affine3d uv_transform;
};

/// Adds materials and images to the model as primitives use them. A fault in one is only a warning.
class GltfMaterials {
public:
    GltfMaterials(GltfFile& file, ModelBuilder& builder) : file_(file), builder_(builder) {}

    /// For a primitive's "material", which may be absent.
    GltfLook look_of(const GltfValue& reference);

private:
    void read_colour(const GltfValue& json, ModelMaterial& material, GltfLook& look);
    std::optional<std::uint32_t> image_of(const GltfValue& texture);

    GltfFile& file_;
    ModelBuilder& builder_;
    std::map<std::size_t, GltfLook> looks_;
    std::map<std::size_t, std::optional<std::uint32_t>> images_;
};

}  // namespace crumple::content
