#pragma once

#include "content/characters/limb_draft.h"
#include "content/reading/field.h"

namespace crumple::content {

class SceneBuilder;

/// Reads a character's `model` and `cape`, and gives them to the builder as its look. Returns the ragdoll, fitted to
/// the model's skeleton if there is one.
RagdollDraft read_character_look(const Field& table, const RagdollDraft& plain, double height, SceneBuilder& builder);

}  // namespace crumple::content
