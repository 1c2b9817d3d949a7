#pragma once

#include "content/vehicles/model_panels.h"
#include "protocol/assets/look.h"
#include "sim/core/dent_data.h"

namespace crumple::content {

/// The model stands in the vehicle's frame. A panel is drawn as the part of its name, or else with the body.
protocol::Look vehicle_look(const Model& model, const Survey& survey, const FoundPanels& panels,
                            const std::vector<sim::BodyPart>& parts);

}  // namespace crumple::content
