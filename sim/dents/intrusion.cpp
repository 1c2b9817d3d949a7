#include "sim/dents/intrusion.h"

#include <algorithm>

#include "sim/collision/shape_query.h"
#include "sim/dents/facets.h"

namespace crumple::sim {

std::vector<Intrusion> find_intrusions(const Dentable& dents, const Body& body, const Body& obstacle,
                                       const Offset& face, const Direction& inward) {
    constexpr Length kMargin = 0.02_m;
    const Direction onward = -unrotate(obstacle.basis, rotate(body.basis, inward));
    const Offset origin = offset_between(obstacle.origin, body.origin);
    std::vector<Intrusion> found;
    const auto try_vertex = [&](const FacetVertex& vertex) {
        const Length beyond = dot(face - vertex.moved, inward);
        if (beyond <= dents.profile().tolerance) return;
        // The face may end short of it, as a pole's does.
        const Offset before = origin + rotate(body.basis, vertex.moved + along(inward, beyond + kMargin));
        const auto hit = cast_ray(*obstacle.shape, {unrotate(obstacle.basis, before), onward, beyond + kMargin});
        if (!hit || dot(hit->normal, onward) > -0.99_ratio) return;
        const Length depth = std::min(beyond + kMargin - hit->distance, dents.resistance(vertex.rest, inward).room);
        if (depth > dents.profile().tolerance) found.push_back({vertex.rest, depth});
    };
    dents.cut_shape()->for_each_piece([&](const ConvexView& piece, PartIndex part, std::uint32_t /*index*/) {
        if (!piece.is_hull() || dents.profile().is_rigid(part)) return;
        const FacetedHull surface = slice(piece, dents.state.lattice);
        std::ranges::for_each(surface.vertices, try_vertex);
    });
    return found;
}

}  // namespace crumple::sim
