#pragma once

#include <functional>

#include "content/reading/scene_builder.h"
#include "content/vehicles/model_panels.h"
#include "content/vehicles/type_scaling.h"

namespace crumple::content {

/// From a place on a type's own shape to the like place on a model.
using PlaceMap = std::function<Vec3d(Vec3d)>;

/// Moves the type's zones onto the model, and gives it a part for each panel in place of its own. The panels get the
/// parts' names.
void fit_dents(FoundPanels& panels, const Bounds3d& body, const PlaceMap& map, const Growth& growth,
               sim::VehicleType& type);

/// Reads what the type's author said of dents over what was fitted. A part of theirs takes the place of guesses in its
/// box.
void read_own_dents(const TypeLayers& layers, const FoundPanels& panels, sim::VehicleType& type, SceneBuilder& builder);

}  // namespace crumple::content
