#pragma once

#include <span>
#include <vector>

#include "sim/breakables/breakable_type.h"

namespace crumple::content {

/// Bonds the groups of a type that touch, over the area that they share. `wholes` has for each group the one that it is
/// a piece of, or else itself, and only those in `bondable`, with their pieces, take part. A group whose bonds lead to
/// its parent loses its link, since it no longer hangs by that.
void bond_touching_groups(sim::BreakableType& type, std::span<const sim::GroupIndex> wholes,
                          std::span<const sim::GroupIndex> bondable);

}  // namespace crumple::content
