#pragma once

#include <vector>

#include "client/viewer/render/draw_list.h"
#include "client/viewer/render/lens.h"

namespace crumple::viewer {

/// Tells which surfaces can change a picture. As it is first made, it keeps all.
class Culling {
public:
    Culling() = default;
    /// For the picture itself. The tolerance is a DrawList's.
    Culling(const Lens& lens, float tolerance);

    /// For what casts a shadow both into this picture and into a cascade, whose texels have this width.
    Culling for_casters(const glm::mat4& cascade, float texel, const glm::vec3& to_sun) const;

    bool keeps(const Surface& surface) const;

private:
    /// Their normals point in.
    std::vector<glm::vec4> planes_;
    /// Of a surface's extent: in metres, and for each metre of its distance.
    float least_size_ = 0;
    float least_angle_ = 0;
};

}  // namespace crumple::viewer
