#pragma once

#include <string>

#include "content/models/load_model.h"
#include "content/models/model_builder.h"

namespace crumple::content {

/// Reads the scene that the options name, and its clips if they ask, from the bytes of a glTF or GLB file.
/// Debian's tinygltf is not used because it refuses indexed Draco meshes, refuses a whole file for a fault in a texture
/// or an animation, and drops a faulty primitive in silence.
void read_gltf(const std::string& bytes, const ModelOptions& options, ModelBuilder& builder);

}  // namespace crumple::content
