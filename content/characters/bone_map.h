#pragma once

#include <map>
#include <string>

#include "content/models/model.h"

namespace crumple::content {

/// From a limb's name to the model's node that it starts at.
using BoneMap = std::map<std::string, std::uint32_t, std::less<>>;

/// Finds the humanoid's limbs by the form of the skeleton, since exporters agree on no names. The model stands on Y and
/// faces +Z, with its middle at X = 0. A limb that it cannot find is left out.
BoneMap map_humanoid(const Model& model);

/// Whether `node` is `ancestor` or is under it.
bool is_under(const Model& model, std::uint32_t node, std::uint32_t ancestor);

}  // namespace crumple::content
