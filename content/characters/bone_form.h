#pragma once

#include "content/characters/skeleton_survey.h"

namespace crumple::content {

/// Finds the humanoid's limbs by the form of the skeleton, whatever its bones are called. The model stands on Y = 0
/// with its middle at X = 0, and +X is taken for its left. A limb that it cannot find is left out.
BoneMap map_by_form(const SkeletonSurvey& skeleton);

}  // namespace crumple::content
