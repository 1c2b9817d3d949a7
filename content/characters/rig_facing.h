// Which way a humanoid stands in its file. Each function gives the turn that puts that right.
#pragma once

#include "content/characters/skeleton_survey.h"

namespace crumple::content {

/// Takes the way from its feet to its head onto +Y, if the names of its bones tell which they are.
Affine3d turn_upright(const SkeletonSurvey& skeleton);

/// For an upright model: takes its shoulders onto X. `named` has the limbs that are known by name.
Affine3d turn_square(const SkeletonSurvey& skeleton, const BoneMap& named);

/// For a square model: takes its front onto +Z. Toes and feet point ahead. Without those, the limbs that are `named`
/// left are on its left.
Affine3d turn_forward(const SkeletonSurvey& skeleton, const BoneMap& bones, const BoneMap& named);

}  // namespace crumple::content
