#include "sim/breakables/pane.h"

#include <algorithm>

#include "sim/math/hash.h"

namespace crumple::sim::glass {
namespace {

constexpr std::int64_t kRawPerUnit = (std::int64_t{1} << Length::kFractionBits) / kPaneUnitsPerMetre;

}  // namespace

PanePoint FlatPane::flatten(const Offset& point) const {
    return {dot(point - origin, axes.x).raw / kRawPerUnit, dot(point - origin, axes.y).raw / kRawPerUnit};
}

GlassHit FlatPane::hit_of(const PaneHit& hit) const {
    return {flatten(hit.point), hit.tick, hit.blast, dot(hit.point - origin, axes.z) > Length{}};
}

std::vector<Offset> corners_of_face(const ConvexView& convex, const HullFace& face) {
    std::vector<Offset> outline;
    for (const HullCorner& corner : convex.corners_of(face)) outline.push_back(convex.vertices[corner.vertex]);
    return outline;
}

bool keep_larger(std::optional<FlatPane>& best, std::span<const Offset> outline, const Direction& normal) {
    constexpr std::int64_t kSmallest = kPaneUnitsPerMetre / 50;
    if (outline.size() < 3 || outline.size() > FlatPane::kMaxSides) return false;
    const Aabb bounds = bounds_of(outline);
    if (largest_component(bounds.size()) > 64_m) return false;
    const Direction x_axis = perpendicular(normal);
    FlatPane pane{.origin = bounds.centre(), .axes = {x_axis, cross(normal, x_axis), normal}};
    pane.origin += along(normal, dot(outline[0] - pane.origin, normal));
    for (const Offset& point : outline)
        pane.outline.push_back({pane.flatten(point), static_cast<int>(pane.outline.size())});
    if (area_of(pane.outline) <= (best ? area_of(best->outline) : kSmallest * kSmallest)) return false;
    best = std::move(pane);
    return true;
}

std::optional<FlatPane> pane_of_group(std::span<const SharedConvex> convexes) {
    std::optional<FlatPane> best;
    for (const SharedConvex& convex : convexes) {
        const ConvexView& view = convex->view();
        for (const HullFace& face : view.faces) {
            if (!keep_larger(best, corners_of_face(view, face), face.normal)) continue;
            for (const Offset& vertex : view.vertices)
                best->thickness = std::max(best->thickness, -face.height_of(vertex));
        }
    }
    if (best) best->origin -= along(best->axes.z, best->thickness / 2);
    return best;
}

bool is_thin(const FlatPane& pane, const Aabb& bounds) { return pane.thickness * 8 < length(bounds.size()); }

CrackRules rules_of(const PaneGlass& glass) {
    return {glass.is_web, glass.shard_size.raw / kRawPerUnit, glass.hold.raw / kRawPerUnit, glass.is_reinforced};
}

std::uint64_t seed_of(std::uint32_t entity, std::uint32_t pane) { return hash_of(entity, pane); }

std::vector<SharedConvex> remaining_shards(const FlatPane& pane, const CrackRules& rules, std::uint64_t seed,
                                           std::span<const PaneHit> hits) {
    CrackPattern pattern(pane.outline, rules, seed);
    for (const PaneHit& hit : hits) pattern.add(pane.hit_of(hit));
    const Offset half_depth = along(pane.axes.z, pane.thickness / 2);
    std::vector<SharedConvex> hulls;
    std::vector<Offset> corners;
    for (const CrackPattern::Shard& shard : pattern.shards()) {
        if (shard.is_knocked_out) continue;
        corners.clear();
        for (const CellCorner& corner : shard.cell) {
            const Offset middle = pane.origin + along(pane.axes.x, Length{corner.point.x * kRawPerUnit}) +
                                  along(pane.axes.y, Length{corner.point.y * kRawPerUnit});
            corners.insert(corners.end(), {middle - half_depth, middle + half_depth});
        }
        // A sliver that is too narrow for a hull is as good as a crack.
        if (SharedConvex hull = try_make_hull(corners)) hulls.push_back(std::move(hull));
    }
    return hulls;
}

}  // namespace crumple::sim::glass
