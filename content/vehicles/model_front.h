#pragma once

#include "content/vehicles/model_survey.h"

namespace crumple::content {

struct FoundFront {
    enum class Evidence : std::uint8_t { kNone, kShape, kNames };

    /// Toward -Z.
    bool is_backward = false;
    Evidence evidence = Evidence::kNone;
};

/// Which end of a surveyed model is its front. Only a car is judged by its shape.
FoundFront find_front(const Model& model, const Survey& survey, bool is_car);

}  // namespace crumple::content
