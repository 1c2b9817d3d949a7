// Two boxes have only fifteen axes that can part them, and their extents along each are three products.
#pragma once

#include <memory>

#include "sim/collision/separation.h"

namespace crumple::sim {

/// Null unless the hull is a box, however it was defined.
std::unique_ptr<const BoxForm> find_box_form(const ConvexView& hull);

/// find_separation() for two hulls that have a BoxForm.
Separation separate_boxes(const ConvexView& a, const ConvexView& b, const Transform& b_in_a, Length reach);

}  // namespace crumple::sim
