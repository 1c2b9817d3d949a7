// Finds the flat outline of a pane, with integers only, so that every client has the same one.
#pragma once

#include <optional>
#include <span>

#include "client/effects/debris/pane.h"
#include "sim/collision/shape.h"

namespace crumple::client {

struct FoundPane {
    PaneShape shape;
    /// The same plane as the shape's, exactly.
    sim::Offset origin;
    sim::Basis axes;

    /// The point must be near.
    PanePoint flatten(const sim::Offset& point) const;
    bool is_in_front(const sim::Offset& point) const { return dot(point - origin, axes.z) > sim::Length{}; }
};

/// The largest face of a glass group, moved to the middle of its thickness. Nothing if it has no flat face.
std::optional<FoundPane> pane_of_group(std::span<const sim::SharedConvex> convexes);

/// The largest piece of a face of the shape that is inside a window's box, or near it.
std::optional<FoundPane> pane_of_window(const sim::Shape& shape, const sim::Aabb& box);

}  // namespace crumple::client
