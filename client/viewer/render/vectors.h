// The parts of glm that the viewer uses, and the way to them from the client library's arrays.
#pragma once

#include <array>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>

namespace crumple::viewer {

inline constexpr glm::vec3 kUp{0, 1, 0};
inline constexpr glm::vec3 kAhead{0, 0, 1};

template <class Number>
glm::vec<3, Number> to_glm(const std::array<Number, 3>& v) {
    return {v[0], v[1], v[2]};
}

/// From x, y, z, w.
inline glm::quat to_rotation(const std::array<float, 4>& q) { return {q[3], q[0], q[1], q[2]}; }

template <class Number>
std::array<Number, 3> to_array(const glm::vec<3, Number>& v) {
    return {v.x, v.y, v.z};
}

inline glm::mat4 placed(const glm::vec3& position, const glm::quat& rotation = {1, 0, 0, 0}) {
    glm::mat4 transform = glm::mat4_cast(rotation);
    transform[3] = glm::vec4(position, 1);
    return transform;
}

inline glm::vec3 transformed(const glm::mat4& transform, const glm::vec3& point) {
    return {transform * glm::vec4(point, 1)};
}

}  // namespace crumple::viewer
