#pragma once

#include "sim/breakables/detail.h"

namespace crumple::sim {

/// What a body of these groups is made of, where its shape does not say otherwise.
const Material& material_of(const Blueprint& blueprint, std::span<const GroupIndex> groups);

/// The shape of a body that stands, or has lost nothing. Both lists are in order, and `groups` has a solid one.
SharedShape assemble(const Blueprint& blueprint, std::span<const GroupIndex> groups,
                     std::span<const GroupIndex> damaged);

/// The same for a part that has come loose. Until it is clear of its socket, its pieces are chipped where they have
/// lost a neighbour. With `clusters`, each that it carries whole and undamaged collides as one hull, under the index of
/// its first group.
SharedShape assemble_loose(const Blueprint& blueprint, std::span<const GroupIndex> groups,
                           std::span<const GroupIndex> damaged, const Clusters* clusters, bool is_clear);

}  // namespace crumple::sim
