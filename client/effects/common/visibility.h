#pragma once

#include <algorithm>
#include <optional>

#include "client/math/vectors.h"
#include "crumple/effects.h"

namespace crumple::client {

/// What the viewpoint can see, and how well.
class Visibility {
public:
    static constexpr std::size_t kCoarsestLevel = 2;

    Visibility() = default;
    Visibility(const std::optional<Viewpoint>& viewpoint, float detail) : viewpoint_(viewpoint), detail_(detail) {}

    /// It is 0 without a viewpoint.
    float distance_to(const Place& place) const {
        const float distance = viewpoint_ ? length(offset_between(viewpoint_->position, place)) : 0;
        return std::isfinite(distance) ? distance : 0;
    }

    /// Whether a ball is in the picture, and large enough there for its motion to show.
    bool sees(const Place& centre, float radius) const {
        constexpr float kFurthestInRadii = 150;
        // So that a camera that turns finds things already moving.
        constexpr float kMarginRadians = 0.2F;
        const float distance = distance_to(centre);
        if (distance <= 2 * radius) return true;
        if (distance > kFurthestInRadii * radius * detail_) return false;
        const glm::vec3 forward = limited(to_glm(viewpoint_->forward), 1e9F);
        if (dot(forward, forward) == 0) return true;
        const float cosine = dot(direction_of(forward), offset_between(viewpoint_->position, centre)) / distance;
        const float outside = std::acos(std::clamp(cosine, -1.0F, 1.0F)) - std::asin(radius / distance);
        return !(outside > viewpoint_->field_of_view / 2 + kMarginRadians);
    }

    /// Whether a detail of this size is about a pixel or more at this distance, or is near enough to be heard.
    bool resolves(float size, float distance) const {
        constexpr float kEarshot = 60;
        constexpr float kFurthestInSizes = 1'000;
        return distance <= std::max(kEarshot, kFurthestInSizes * size) * detail_;
    }

    /// Level 1 begins at `first_drop` metres, and each next one at two and a half times the one before. Near a border,
    /// it is `present`.
    std::size_t level_at(const Place& place, float first_drop, std::size_t present) const {
        const float distance = distance_to(place) / detail_;
        std::size_t level = 0;
        for (float border = first_drop; level < kCoarsestLevel; border *= 2.5F, ++level) {
            if (distance < border * (level < present ? 0.9F : 1.1F)) break;
        }
        return level;
    }

private:
    std::optional<Viewpoint> viewpoint_;
    float detail_ = 1;
};

}  // namespace crumple::client
