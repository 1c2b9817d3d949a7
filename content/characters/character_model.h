#pragma once

#include "content/characters/limb_draft.h"
#include "content/scene/field.h"

namespace crumple::content {

class SceneBuilder;

/// Reads a character's `model`: scales it to the height, gives it to the builder as the look, and returns the ragdoll
/// fitted to its skeleton.
RagdollDraft read_character_model(const Field& key, const RagdollDraft& plain, double height, SceneBuilder& builder);

}  // namespace crumple::content
