#pragma once

#include <array>

#include "content/characters/limb_draft.h"
#include "content/characters/rig_baker.h"

namespace crumple::content {

/// A model with a bone for each limb, and no mesh.
Model bare_skeleton(const RagdollDraft& ragdoll, RigChoices& choices);

/// Hangs cloth of this sRGB colour from the back of the limb named "chest", or else "pelvis". Throws InputError if
/// there is neither.
void add_cape(const RagdollDraft& ragdoll, const std::array<std::uint8_t, 3>& colour, const protocol::RigCloth& role,
              Model& model, RigChoices& choices);

}  // namespace crumple::content
