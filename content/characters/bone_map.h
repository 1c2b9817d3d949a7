#pragma once

#include "content/characters/skeleton_survey.h"

namespace crumple::content {

/// Finds the humanoid's limbs: those that are `given`, then by the bones' names, then by the skeleton's form. The model
/// stands on Y = 0, with its middle at X = 0 and its shoulders along X. A limb that it cannot find is left out.
BoneMap map_humanoid(const SkeletonSurvey& skeleton, const BoneMap& given);

/// The arms and legs that the names alone tell of.
BoneMap map_by_names(const SkeletonSurvey& skeleton);

/// Swaps the arms, or the legs, if the left one is not toward +X. Some rigs name them as one who faces them sees them.
void sort_sides(const SkeletonSurvey& skeleton, BoneMap& bones);

}  // namespace crumple::content
