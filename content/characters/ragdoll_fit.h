#pragma once

#include "content/characters/limb_draft.h"
#include "content/characters/skeleton_survey.h"

namespace crumple::content {

/// Moves the limbs onto their bones, and sizes each to the vertices that it carries. A limb without a bone is dropped,
/// and its parent takes its weight. The first limb must have one.
RagdollDraft fit_ragdoll(const RagdollDraft& plain, const Model& model, const BoneMap& bones);

}  // namespace crumple::content
