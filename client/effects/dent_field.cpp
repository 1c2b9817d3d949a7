#include "client/effects/dent_field.h"

#include <algorithm>

namespace crumple::client {

Float4 DentField::offset_at(Float4 rest) const {
    if (offsets.empty()) return Float4{};
    const std::array<int, 3> strides = {1, cells[0] + 1, (cells[0] + 1) * (cells[1] + 1)};
    const Float4 place = (rest - origin) / cell_size;
    int node = 0;
    Float4 share = {};
    for (int axis = 0; axis < 3; ++axis) {
        const float along = place[axis] > 0 ? std::min(place[axis], static_cast<float>(cells[axis])) : 0;
        const int cell = std::min(static_cast<int>(along), cells[axis] - 1);
        node += cell * strides[axis];
        share[axis] = along - static_cast<float>(cell);
    }
    const auto mix = [&](Float4 low, Float4 high, int axis) { return low + (high - low) * share[axis]; };
    const auto on_line = [&](int first) { return mix(offsets[first], offsets[first + 1], 0); };
    const auto on_face = [&](int first) { return mix(on_line(first), on_line(first + strides[1]), 1); };
    return mix(on_face(node), on_face(node + strides[2]), 2);
}

}  // namespace crumple::client
