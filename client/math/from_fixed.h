// The simulation's fixed-point values as floats.
#pragma once

#include <array>
#include <optional>

#include "client/math/vectors.h"
#include "protocol/replication/real_numbers.h"
#include "sim/core/character_data.h"
#include "sim/math/aabb.h"
#include "sim/math/pose.h"

namespace crumple::client {

template <class T>
float float_of(T value) {
    return static_cast<float>(protocol::real(value));
}

template <class... Parts>
std::array<float, sizeof...(Parts)> float_array(Parts... parts) {
    return {float_of(parts)...};
}

/// These two give the arrays of the public headers.
template <class T>
std::array<float, 3> floats(const sim::Vec3<T>& v) {
    return float_array(v.x, v.y, v.z);
}
inline std::array<float, 4> floats(const sim::Quat& q) { return float_array(q.x, q.y, q.z, q.w); }

inline std::optional<std::array<float, 2>> floats(const std::optional<sim::Aim>& aim) {
    return aim ? std::optional(float_array(aim->yaw, aim->pitch)) : std::nullopt;
}

template <class T>
glm::vec3 vec3_of(const sim::Vec3<T>& v) {
    return {float_of(v.x), float_of(v.y), float_of(v.z)};
}

inline glm::quat rotation_of(const sim::Quat& q) { return unit_rotation(to_rotation(floats(q))); }
inline Frame frame_of(const sim::Pose& pose) { return {protocol::real(pose.position), rotation_of(pose.rotation)}; }
inline Box box_of(const sim::Aabb& box) { return {vec3_of(box.low), vec3_of(box.high)}; }

}  // namespace crumple::client
