#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "content/models/gltf_value.h"

namespace crumple::content {

/// The `length` bytes of a buffer view that has this EXT_meshopt_compression. Throws InputError.
std::string decode_meshopt(std::string_view encoded, const GltfValue& extension, std::size_t length);

}  // namespace crumple::content
