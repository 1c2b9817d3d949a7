// Damage that falls off with distance: blasts, and the cracks that run from a hit.
#pragma once

#include "sim/breakables/support_graph.h"

namespace crumple::sim {

/// In full within the inner radius, falling linearly to nothing at the outer one. It is in the type's frame.
struct Falloff {
    Offset centre;
    Length inner_radius;
    Length outer_radius;

    Number at(const Offset& point) const;
    /// At the nearest point of the box.
    Number at(const Aabb& box) const { return at(lowest(highest(centre, box.low), box.high)); }
};

/// The impulse that a blast puts on a group, from the outline that it shows to the centre.
Impulse blast_on(const Node& node, const Falloff& falloff, ImpulsePerArea impulse);

/// What a blast does to the edges of a body. A bond takes it on its own area, and a link on its group's. A bond
/// takes the larger of its two groups' scales for the source.
std::vector<EdgeDamage> blast_damage(const SupportGraph& graph, const Falloff& falloff, ImpulsePerArea impulse,
                                     Source source);

/// Takes `share` of their strength from the bonds at the centre, and less from those further out.
std::vector<EdgeDamage> crack_damage(const SupportGraph& graph, const Falloff& falloff, Number share);

}  // namespace crumple::sim
