#pragma once

#include "content/characters/rig_baker.h"
#include "content/reading/field.h"

namespace crumple::content {

/// Reads `clips` and `extra_clips`, and finds by name the clip for each gait that they do not give. `root` is the bone
/// of the first limb.
std::vector<std::pair<sim::Gait, ModelClip>> choose_clips(const Field& table, const Model& model, std::uint32_t root);

}  // namespace crumple::content
