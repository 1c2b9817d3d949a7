#pragma once

#include "protocol/replication/real_numbers.h"
#include "sim/math/rotation.h"

namespace crumple::client {

template <class... Parts>
std::array<float, sizeof...(Parts)> float_array(Parts... parts) {
    return {static_cast<float>(protocol::real(parts))...};
}

template <class T>
std::array<float, 3> floats(const sim::Vec3<T>& v) {
    return float_array(v.x, v.y, v.z);
}

inline std::array<float, 4> floats(const sim::Quat& q) { return float_array(q.x, q.y, q.z, q.w); }

}  // namespace crumple::client
