#pragma once

#include "client/viewer/render/vectors.h"

namespace crumple::viewer {

/// Where a picture is taken from.
struct Lens {
    static constexpr float kNear = 0.15F;
    static constexpr float kFar = 6000;

    glm::dvec3 eye{0};
    /// Of length 1, and never straight up or down.
    glm::vec3 forward = kAhead;
    /// From the bottom of the picture to the top, in radians.
    float field_of_view = 0.87F;
    /// In pixels.
    glm::ivec2 size{1};

    glm::vec3 right() const { return normalize(cross(forward, kUp)); }
    glm::vec3 up() const { return cross(right(), forward); }
    /// Half of the picture's width and height, at a distance of 1.
    glm::vec2 spread() const { return glm::vec2(size) * (std::tan(field_of_view / 2) / static_cast<float>(size.y)); }
    /// In the middle of the picture.
    float pixels_per_radian() const { return static_cast<float>(size.y) / 2 / spread().y; }
    /// Through a point of the picture, from -1 to 1 rightwards and upwards.
    glm::vec3 ray(const glm::vec2& point) const {
        return normalize(forward + right() * (point.x * spread().x) + up() * (point.y * spread().y));
    }
    /// Everything is drawn relative to the eye, so that floats are precise wherever it is.
    glm::vec3 relative(const std::array<double, 3>& place) const { return {to_glm(place) - eye}; }
};

}  // namespace crumple::viewer
