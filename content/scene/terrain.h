// Terrain is a body whose shape is a height field. An image of labels can give its cells surfaces, or make holes of
// them.
#pragma once

#include "content/reading/scene_builder.h"
#include "sim/collision/shape_def.h"

namespace crumple::content {

/// Of a shape that is a height field.
Keys terrain_keys();

/// It gives the builder the colours of the surfaces that have one.
sim::HeightFieldDef read_terrain(const Field& body, SceneBuilder& builder);

}  // namespace crumple::content
