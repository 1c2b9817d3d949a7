#include "content/fracture/packing.h"

#include <algorithm>
#include <array>

#include "content/geometry/numbers.h"
#include "content/geometry/thicken.h"
#include "sim/collision/convex.h"
#include "sim/collision/quickhull.h"

namespace crumple::content {
namespace {

std::uint16_t to_steps(double share) {
    return static_cast<std::uint16_t>(std::llround(std::clamp(share, 0.0, 1.0) * sim::PackedHull::kSteps));
}

std::optional<sim::TriangulatedHull> rough_hull(std::span<const Vec3d> points) {
    constexpr double kSlackShare = 0.01;
    return sim::quickhull(offsets_of(points),
                          from_double<sim::Length>(kSlackShare * largest_component(bounds_of(points).size())));
}

}  // namespace

std::vector<sim::Offset> offsets_of(std::span<const Vec3d> points) {
    std::vector<sim::Offset> offsets;
    offsets.reserve(points.size());
    for (const Vec3d point : points) offsets.push_back(from_double<sim::Length>(point));
    return offsets;
}

SimplifiedHull simplified_hull(std::vector<Vec3d> points) {
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    std::optional<sim::TriangulatedHull> hull = rough_hull(points);
    const bool is_flat = !hull;
    if (is_flat) hull = rough_hull(thickened(std::move(points), kSheetThickness));
    SimplifiedHull result;
    if (!hull) return result;
    for (const sim::Offset& vertex : hull->vertices) result.corners.push_back(to_double(vertex));
    if (is_flat) return result;
    for (const sim::HullTriangle& triangle : hull->triangles) {
        const auto arm = [&](int corner) { return result.corners[triangle.vertices[corner]] - result.corners[0]; };
        result.volume += dot(arm(0), cross(arm(1), arm(2))) / 6;
    }
    return result;
}

std::optional<sim::PackedHull> pack_hull(std::span<const Vec3d> points, const sim::Aabb& bounds) {
    const Vec3d low = to_double(bounds.low);
    const Vec3d size = to_double(bounds.size());
    std::vector<std::array<std::uint16_t, 3>> corners;
    for (const Vec3d point : points) {
        const Vec3d offset = point - low;
        corners.push_back({to_steps(offset.x / size.x), to_steps(offset.y / size.y), to_steps(offset.z / size.z)});
    }
    std::ranges::sort(corners);
    corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    sim::PackedHull hull;
    for (const auto& corner : corners) hull.coordinates.insert(hull.coordinates.end(), corner.begin(), corner.end());
    if (corners.size() < 4 || !sim::try_make_hull(sim::unpack(hull, bounds))) return std::nullopt;
    return hull;
}

std::optional<sim::PackedHull> pack_thick_hull(const std::vector<Vec3d>& points, const sim::Aabb& bounds) {
    if (std::optional<sim::PackedHull> hull = pack_hull(points, bounds)) return hull;
    const double step = largest_component(to_double(bounds.size())) / sim::PackedHull::kSteps;
    return pack_hull(simplified_hull(thickened(points, std::max(kSheetThickness, 4 * step))).corners, bounds);
}

sim::Bond pack_bond(std::size_t a, std::size_t b, double area, const sim::Aabb& bounds) {
    const std::uint16_t width = to_steps(std::sqrt(area) / largest_component(to_double(bounds.size())));
    return {static_cast<sim::GroupIndex>(a), static_cast<sim::GroupIndex>(b), std::max<std::uint16_t>(width, 1)};
}

}  // namespace crumple::content
