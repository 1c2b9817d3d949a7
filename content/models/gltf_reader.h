#pragma once

#include <string>
#include <string_view>

#include "content/models/model_builder.h"

namespace crumple::content {

/// Reads the scene so named, or the default one, from the bytes of a glTF or GLB file.
/// Debian's tinygltf is not used because it refuses indexed Draco meshes, refuses a whole file for a fault in a texture
/// or an animation, and drops a faulty primitive in silence.
void read_gltf(std::string bytes, std::string_view scene, ModelBuilder& builder);

}  // namespace crumple::content
