#pragma once

#include "content/characters/limb_draft.h"
#include "content/characters/skeleton_survey.h"

namespace crumple::content {

/// How each node has moved from its rest in one frame of a clip, through all of its parents.
std::vector<Affine3d> pose_in_frame(const Model& model, const ModelClip& clip, std::size_t frame);

/// Hangs each limb's bone under its parent limb's, and each stray bone under the nearest limb's. A rig that is made for
/// animating may have its feet under the root, or its arms under controls. The clips still show what they did.
/// Nodes may change their places in the list, and `bones` follows them.
void hang_bones_as_limbs(const RagdollDraft& ragdoll, Model& model, BoneMap& bones);

}  // namespace crumple::content
