#pragma once

#include "content/characters/limb_draft.h"
#include "content/characters/skeleton_survey.h"
#include "content/reading/field.h"

namespace crumple::content {

/// Those whose names are the text or fit it as a pattern. It fails if there is none.
std::vector<std::uint32_t> nodes_matching(const Model& model, const Field& pattern);

/// Stands a model on the origin at this height, facing +Z, and finds the bone for each limb. `key` is the character's
/// `model`, and `table` has its keys.
BoneMap read_rig(const Field& key, const Field& table, const RagdollDraft& ragdoll, double height, Model& model);

}  // namespace crumple::content
