#include "content/fracture/packing.h"

#include <algorithm>
#include <array>

#include "content/scene/numbers.h"
#include "sim/collision/convex.h"

namespace crumple::content {
namespace {

std::uint16_t to_steps(double share) {
    return static_cast<std::uint16_t>(std::llround(std::clamp(share, 0.0, 1.0) * sim::PackedHull::kSteps));
}

}  // namespace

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

sim::Solid pack_solid(std::span<const Polyhedron> parts, const sim::Aabb& bounds) {
    sim::Solid solid;
    for (const Polyhedron& part : parts) {
        std::vector<Vec3d> points;
        for (const Polyhedron::Face& face : part.faces)
            points.insert(points.end(), face.corners.begin(), face.corners.end());
        if (std::optional<sim::PackedHull> hull = pack_hull(points, bounds)) solid.hulls.push_back(std::move(*hull));
    }
    return solid;
}

sim::Bond pack_bond(std::size_t a, std::size_t b, double area, const sim::Aabb& bounds) {
    const std::uint16_t width = to_steps(std::sqrt(area) / largest_component(to_double(bounds.size())));
    return {static_cast<sim::GroupIndex>(a), static_cast<sim::GroupIndex>(b), std::max<std::uint16_t>(width, 1)};
}

}  // namespace crumple::content
