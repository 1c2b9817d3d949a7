#include "client/viewer/render/culling.h"

#include <algorithm>

namespace crumple::viewer {

Culling::Culling(const Lens& lens, float tolerance) : least_angle_(tolerance / 2 / lens.pixels_per_radian()) {
    if (tolerance == 0) return;
    for (const float side : {-1.0F, 1.0F}) {
        planes_.emplace_back(normalize(lens.forward * lens.spread().x + lens.right() * side), 0);
        planes_.emplace_back(normalize(lens.forward * lens.spread().y + lens.up() * side), 0);
    }
    planes_.emplace_back(-lens.forward, Lens::kFar);
}

Culling Culling::for_casters(const glm::mat4& cascade, float texel, const glm::vec3& to_sun) const {
    // A surface looks for its shadow off to one side of itself, and blurs it.
    constexpr float kMarginTexels = 4;
    Culling casters;
    if (planes_.empty()) return casters;
    casters.least_angle_ = least_angle_;
    casters.least_size_ = texel / 2;
    // What is outside a side of the view has its shadow outside too, unless the light comes in through that side.
    for (const glm::vec4& plane : planes_) {
        if (dot(glm::vec3(plane), to_sun) >= 0)
            casters.planes_.emplace_back(glm::vec3(plane), plane.w + kMarginTexels * texel);
    }
    // The cascade is open towards the sun.
    const glm::mat4 rows = transpose(cascade);
    for (const glm::vec4& inward : {rows[0], -rows[0], rows[1], -rows[1], -rows[2]}) {
        casters.planes_.push_back((rows[3] + inward) / length(glm::vec3(inward)));
    }
    return casters;
}

bool Culling::keeps(const Surface& surface) const {
    const glm::vec4& ball = surface.bounds;
    const float distance_squared = ball.x * ball.x + ball.y * ball.y + ball.z * ball.z;
    if (surface.extent < least_size_) return false;
    if (surface.extent * surface.extent < least_angle_ * least_angle_ * distance_squared) return false;
    return std::ranges::none_of(planes_, [&ball](const glm::vec4& plane) {
        return plane.x * ball.x + plane.y * ball.y + plane.z * ball.z + plane.w < -ball.w;
    });
}

}  // namespace crumple::viewer
