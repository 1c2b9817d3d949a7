#pragma once

#include "content/vehicles/model_survey.h"

namespace crumple::content {

/// For a model without doors, adds one on each side behind the front wheels, if there is room between two axles.
/// They have no nodes, so a client cuts them out of the body.
void assume_doors(Survey& survey);

}  // namespace crumple::content
