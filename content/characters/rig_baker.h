#pragma once

#include <utility>

#include "content/characters/limb_draft.h"
#include "content/characters/skeleton_survey.h"
#include "protocol/assets/look.h"

namespace crumple::content {

/// Painted cloth with no more red than this does not stray.
inline constexpr double kSewnOnRed = 0.02;

struct ClothChoice {
    protocol::RigCloth role;
    /// How far its freest vertex may stray.
    double slack = 0;
    /// The red of each vertex's colour is its share of that. If not, its top edge has none and its lowest all.
    bool is_painted = false;
};

struct RigChoices {
    BoneMap limbs;
    /// The clips that are kept, with what each is for.
    std::vector<std::pair<sim::Gait, ModelClip>> clips;
    /// By node.
    std::map<std::uint32_t, ClothChoice> cloth;
    /// These bones, and all under them, swing on springs.
    std::map<std::uint32_t, protocol::RigSpring> dangling;
};

/// The model with its skeleton, skins and chosen clips. A mesh without a skin goes with the bone that it is under.
protocol::Look bake_rigged_look(const Model& model, const RigChoices& choices);

/// What the simulation needs of the same: how the clips move the ragdoll's limbs, and which limb each node is on.
void add_limb_clips(const Model& model, const RigChoices& choices, RagdollDraft& ragdoll);

}  // namespace crumple::content
