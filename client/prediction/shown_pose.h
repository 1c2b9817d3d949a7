// Between a shown body and the simulation's poses.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "client/math/from_fixed.h"
#include "crumple/client_types.h"

namespace crumple::client {

/// A shown body, with the motion that the server's samples give it. Null if it is not shown.
using BorrowBody = std::function<Body*(sim::BodyId)>;

inline sim::Offset pivot_of(const Body& body) { return protocol::fixed_vector<sim::Length>(body.pivot); }

/// Of the shapes' origin.
inline sim::Pose origin_pose_of(const Body& body) {
    const auto part = [&](int index) { return protocol::fixed<sim::Ratio>(body.rotation[index]); };
    const sim::Pose pose{protocol::fixed_vector<sim::Coordinate>(body.position),
                         sim::normalised({part(0), part(1), part(2), part(3)})};
    return {pose.to_world(-pivot_of(body)), pose.rotation};
}

/// Of the shown pivot, about which a body should turn as it glides.
inline sim::Pose at_pivot(const sim::Pose& origin, const Body& body) {
    return {origin.to_world(pivot_of(body)), origin.rotation};
}

inline void place_pivot(Body& body, const sim::Pose& pose) {
    body.position = protocol::real(pose.position);
    body.rotation = floats(pose.rotation);
}

/// A unit vector, or zero without gravity.
inline std::array<double, 3> up_against(const sim::Vec3<sim::Acceleration>& gravity) {
    const auto [x, y, z] = protocol::real(gravity);
    const double pull = std::max(std::hypot(x, y, z), 1e-9);
    return {-x / pull, -y / pull, -z / pull};
}

/// A server's pivot may be anywhere, and the simulation's arithmetic has its limits.
inline bool can_be_moved(const Body* body) {
    return body != nullptr && std::ranges::all_of(body->pivot, [](float part) { return std::abs(part) < 1000; });
}

}  // namespace crumple::client
