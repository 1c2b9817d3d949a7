#pragma once

#include <string_view>

#include "content/models/model_builder.h"

namespace crumple::content {

/// Reads Wavefront OBJ text and the MTL files that it names. Each object is a node, and each group a node under it.
/// tinyobjloader is not used because it reads "nan" and any other bad number as zero.
void read_obj(std::string_view bytes, ModelBuilder& builder);

}  // namespace crumple::content
