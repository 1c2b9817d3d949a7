#pragma once

#include <functional>
#include <optional>

#include "content/models/gltf_file.h"
#include "content/models/model_builder.h"

namespace crumple::content {

/// Adds the file's animations to the model as clips. One that is faulty or too long is left out, with a warning.
/// `model_node` gives the model's index for one of the file's nodes, if it is in the scene.
void read_gltf_clips(GltfFile& file, const std::function<std::optional<std::uint32_t>(std::size_t)>& model_node,
                     ModelBuilder& builder);

}  // namespace crumple::content
