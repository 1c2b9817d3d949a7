// How each material is drawn.
#pragma once

#include "client/viewer/render/draw_list.h"
#include "crumple/effects.h"
#include "crumple/view_types.h"

namespace crumple::viewer {

/// `texture` is the material's image, if it has one that could be read.
Shading shading_of(const RenderMaterial& material, const Texture* texture);
Shading shading_of(EffectMaterial material);

glm::vec4 from_srgb(const std::array<std::uint8_t, 4>& colour);

}  // namespace crumple::viewer
