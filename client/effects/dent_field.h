#pragma once

#include <array>
#include <vector>

#include "client/effects/float4.h"

namespace crumple::client {

/// A body's dent lattice in floats, in the frame of its undented shape.
struct DentField {
    Float4 origin = {};
    Float4 cell_size = {1, 1, 1, 1};
    std::array<int, 3> cells = {1, 1, 1};
    /// One for each node, with X running fastest; none if there are no dents.
    std::vector<Float4> offsets;
    /// The longest of them.
    float depth = 0;

    /// How far the point that began at `rest` has moved.
    Float4 offset_at(Float4 rest) const;
    /// Roughly where the point that is now here began.
    Float4 rest_of(Float4 point) const { return point - offset_at(point - offset_at(point)); }
};

}  // namespace crumple::client
