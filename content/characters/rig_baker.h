#pragma once

#include <functional>

#include "content/characters/skeleton_survey.h"
#include "protocol/assets/look.h"

namespace crumple::content {

struct RigChoices {
    BoneMap limbs;
    /// The model's clip for each gait that has one.
    std::map<protocol::RigGait, std::size_t> clips;
    /// For a node whose mesh is cloth, how far its lowest edge may stray. Its top edge stays in place.
    std::map<std::uint32_t, double> cloth;
    /// These bones, and all under them, swing on springs.
    std::vector<std::uint32_t> dangling;
};

/// The model with its skeleton, skins and chosen clips. A mesh without a skin goes with the bone that it is under.
protocol::Look bake_rigged_look(const Model& model, const RigChoices& choices);

}  // namespace crumple::content
