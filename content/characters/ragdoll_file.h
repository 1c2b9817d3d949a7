#pragma once

#include "content/characters/limb_draft.h"
#include "content/reading/field.h"

namespace crumple::content {

class SceneBuilder;

/// The built-in ragdoll or the file that `name` names, or the humanoid if it is absent, scaled to this height.
RagdollDraft read_ragdoll(const Field& name, double height, SceneBuilder& builder);

}  // namespace crumple::content
