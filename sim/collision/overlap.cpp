#include "sim/collision/overlap.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

struct WayOut {
    Direction normal;
    Length length;
};

using Ways = InlineVector<WayOut, 24>;

Length span_of(const Shape& shape, const Direction& direction) {
    return dot(shape.bounds().size(), Direction{abs(direction.x), abs(direction.y), abs(direction.z)});
}

Ways list_ways(const ShapePair& pair, const Untangling& how, std::span<const ContactPatch> patches, Length deep) {
    Ways ways;
    const auto add = [&ways](const Direction& normal) {
        const auto is_same = [&](const WayOut& way) { return dot(way.normal, normal) > kSameNormal; };
        if (std::ranges::none_of(ways, is_same)) ways.push_back_or_drop({normal, {}});
    };
    if (how.so_far != Direction{}) add(how.so_far);
    add(std::ranges::min_element(patches, {}, &ContactPatch::separation)->normal);
    if (how.both_move) {
        for (int axis = 0; axis < 3; ++axis) {
            for (const Direction& normal :
                 {pair.basis_a[axis], -pair.basis_a[axis], pair.basis_b[axis], -pair.basis_b[axis]})
                add(normal);
        }
    }
    for (const ContactPatch& patch : patches) {
        if (patch.separation() <= deep) add(patch.normal);
    }
    return ways;
}

}  // namespace

Length untangle(const ShapePair& pair, const Untangling& how, Length separation, std::span<ContactPatch> patches,
                Direction& normal) {
    // A patch that is less deep than this is a body's ordinary footing.
    const Length deepest = std::ranges::min_element(patches, {}, &ContactPatch::separation)->separation();
    CRUMPLE_ASSERT(deepest < Length{});
    const Length deep = std::max(deepest, -0.005_m);
    Ways ways = list_ways(pair, how, patches, deep);
    for (const ContactPatch& patch : patches) {
        if (patch.separation() > deep) continue;
        pair.a.visit_piece(patch.piece_a, [&](const ConvexView& a, PartIndex, std::uint32_t) {
            pair.b.visit_piece(patch.piece_b, [&](const ConvexView& b, PartIndex, std::uint32_t) {
                for (WayOut& way : ways) {
                    way.length = std::max(way.length, a.extent(unrotate(pair.basis_a, way.normal)) +
                                                          b.extent(unrotate(pair.basis_b, -way.normal)) -
                                                          dot(pair.offset, way.normal));
                }
            });
        });
    }

    // Two that are well inside each other stand side by side, and neither should end up on the other's roof.
    const auto cost_of = [&](const WayOut& way) {
        const bool is_stacked = way.length * 3 < std::min(span_of(pair.a, unrotate(pair.basis_a, way.normal)),
                                                          span_of(pair.b, unrotate(pair.basis_b, way.normal)));
        return (way.length + way.length * abs(dot(way.normal, how.up)) * (is_stacked ? 2 : 12)) /
               (way.normal == how.so_far ? 32 : 1);
    };
    const Length least = cost_of(*std::ranges::min_element(ways, {}, cost_of));
    Ways best;
    for (const WayOut& way : ways) {
        if (cost_of(way) <= least + least / 256) best.push_back(way);
    }
    const WayOut& way =
        *std::ranges::max_element(best, {}, [&](const WayOut& tied) { return dot(tied.normal, how.tie_breaker); });
    normal = way.normal;
    for (ContactPatch& patch : patches) {
        if (patch.separation() <= deep) {
            patch.normal = normal;
            for (PatchPoint& point : patch.points) point.separation = separation;
        } else if (dot(patch.normal, normal) < -0.5_ratio) {
            patch.points.clear();
        }
    }
    return std::max(way.length, -deepest);
}

}  // namespace crumple::sim
