// The parts of glm that the client uses, the way to them from the public headers' arrays, and the little that glm
// lacks.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include <glm/common.hpp>
#include <glm/ext/quaternion_common.hpp>
#include <glm/ext/quaternion_float.hpp>
#include <glm/ext/quaternion_trigonometric.hpp>
#include <glm/geometric.hpp>

namespace crumple::client {

inline constexpr glm::vec3 kLeft{1, 0, 0};
inline constexpr glm::vec3 kUp{0, 1, 0};
inline constexpr glm::vec3 kForward{0, 0, 1};
/// glm's constructor takes w first.
inline constexpr glm::quat kNoRotation{1, 0, 0, 0};

inline glm::vec3 to_glm(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }
/// From x, y, z, w.
inline glm::quat to_rotation(const std::array<float, 4>& q) { return {q[3], q[0], q[1], q[2]}; }
inline std::array<float, 3> to_array(const glm::vec3& v) { return {v.x, v.y, v.z}; }
inline std::array<float, 4> to_array(const glm::quat& q) { return {q.x, q.y, q.z, q.w}; }

/// `v`, shortened to `most` if it is longer. One that is not finite becomes zero.
inline glm::vec3 limited(const glm::vec3& v, float most) {
    const float squared = dot(v, v);
    if (squared <= most * most) return v;
    return std::isfinite(squared) ? v * (most / std::sqrt(squared)) : glm::vec3{};
}

/// `v` at unit length, or `otherwise` if it has no direction.
inline glm::vec3 direction_of(const glm::vec3& v, const glm::vec3& otherwise = kUp) {
    const float size = length(v);
    return size > 1e-18F && size < std::numeric_limits<float>::infinity() ? v * (1 / size) : otherwise;
}

/// Some direction at a right angle to this one.
inline glm::vec3 perpendicular(const glm::vec3& direction) {
    return direction_of(cross(direction, std::abs(direction.y) < 0.7F ? kUp : kLeft));
}

/// Any four numbers give a rotation.
inline glm::quat unit_rotation(const glm::quat& numbers) {
    const float size = length(numbers);
    return size > 1e-6F ? numbers / size : kNoRotation;
}

/// Linear interpolation the shorter way round, which for nearby rotations is as good as a slerp and much cheaper.
inline glm::quat nlerp(const glm::quat& from, const glm::quat& to, float share) {
    return unit_rotation(from * (1 - share) + to * (dot(from, to) < 0 ? -share : share));
}

/// A small rotation as an axis times an angle. Its vector part is the axis times sin(angle / 2).
inline glm::vec3 rotation_vector(const glm::quat& small) {
    return glm::vec3(small.x, small.y, small.z) * (small.w < 0 ? -2.0F : 2.0F);
}

/// A point of the world, as the public headers have it. Floats are used relative to a nearby one, so that they are as
/// precise anywhere.
using Place = std::array<double, 3>;

inline glm::vec3 offset_between(const Place& from, const Place& to) {
    return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

inline Place moved(const Place& place, const glm::vec3& offset) {
    return {place[0] + double{offset.x}, place[1] + double{offset.y}, place[2] + double{offset.z}};
}

struct Frame {
    Place position = {};
    glm::quat rotation = kNoRotation;

    Place to_world(const glm::vec3& point) const { return moved(position, rotation * point); }
    glm::vec3 to_local(const Place& place) const { return conjugate(rotation) * offset_between(position, place); }
    /// The frame that stands at this point and rotation in this one.
    Frame nested(const glm::vec3& point, const glm::quat& turn) const { return {to_world(point), rotation * turn}; }
};

/// Axis-aligned. It starts empty.
struct Box {
    glm::vec3 low{std::numeric_limits<float>::max()};
    glm::vec3 high{std::numeric_limits<float>::lowest()};

    void include(const glm::vec3& point) { include({point, point}); }
    void include(const Box& other) {
        low = min(low, other.low);
        high = max(high, other.high);
    }

    bool empty() const { return low.x > high.x; }
    glm::vec3 size() const { return high - low; }
    glm::vec3 centre() const { return (low + high) * 0.5F; }
    float radius() const { return length(size()) / 2; }
    Box inflated(float margin) const { return {low - margin, high + margin}; }
    bool overlaps(const Box& other) const {
        return other.high.x >= low.x && other.low.x <= high.x && other.high.y >= low.y && other.low.y <= high.y &&
               other.high.z >= low.z && other.low.z <= high.z;
    }
    bool contains(const glm::vec3& point) const { return overlaps({point, point}); }

    /// The box around this one once it has been rotated and then shifted.
    Box placed(const glm::quat& rotation, const glm::vec3& shift) const {
        const glm::vec3 half = size() * 0.5F;
        const glm::vec3 reach =
            abs(rotation * kLeft) * half.x + abs(rotation * kUp) * half.y + abs(rotation * kForward) * half.z;
        const glm::vec3 middle = rotation * centre() + shift;
        return {middle - reach, middle + reach};
    }
};

}  // namespace crumple::client
