#pragma once

#include "content/vehicles/model_survey.h"
#include "protocol/assets/look.h"

namespace crumple::content {

/// The model stands in the vehicle's frame. The first `part_count` panels of its survey are the type's parts.
protocol::Look vehicle_look(const Model& model, const Survey& survey, std::size_t part_count);

}  // namespace crumple::content
