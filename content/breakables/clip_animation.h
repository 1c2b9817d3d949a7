#pragma once

#include <optional>
#include <string>

#include "content/reading/scene_builder.h"
#include "sim/breakables/breakable_type.h"

namespace crumple::content {

/// The keyframes of `animation = { clip = ... }`, from the model of `shape`, which stands at `frame` in the type.
/// They follow the table's `node`, or else the group's `own_node`, or else the one node that the clip moves.
sim::GroupAnimation read_clip_animation(const Field& animation, const Field& shape,
                                        const std::optional<std::string>& own_node, const Affine3d& frame,
                                        SceneBuilder& builder);

}  // namespace crumple::content
