#include "content/fracture/mesh_parts.h"

#include <algorithm>
#include <utility>

#include "content/fracture/cells.h"
#include "content/fracture/packing.h"

namespace crumple::content {
namespace {

constexpr int kSlicesOfPart = 12;
// Collision slows with a hull's corners, so all of a type's hulls share so many, down to a least for each.
constexpr std::size_t kCornersOfType = 768;
constexpr std::size_t kCornersOfHull = 24;

std::vector<Vec3d> corners_of(std::span<const Facet> facets) {
    std::vector<Vec3d> corners;
    for (const Facet& facet : facets) corners.insert(corners.end(), facet.corners.begin(), facet.corners.end());
    return corners;
}

// Enough of a part's boundary to judge cuts by: its largest facets, in that order, and a spread of the rest.
std::vector<Facet> sample_of(const std::vector<Facet>& facets) {
    constexpr std::size_t kLargest = 150;
    std::vector<std::pair<double, std::size_t>> by_area;
    by_area.reserve(facets.size());
    for (const Facet& facet : facets) by_area.emplace_back(-area_of(facet.corners), by_area.size());
    std::ranges::sort(by_area);
    std::vector<Facet> sample;
    for (std::size_t i = 0; i < facets.size(); i += i < kLargest ? 1 : 1 + facets.size() / (2 * kLargest)) {
        sample.push_back(facets[by_area[i].second]);
    }
    return sample;
}

// A built thing is best cut along one of its own walls, just outside it.
void add_wall_planes(std::vector<Plane>& planes, std::span<const Facet> sample, const CutPart& part) {
    constexpr std::size_t kWalls = 5;
    const double size = largest_component(part.bounds.size());
    for (const Facet& facet : sample) {
        const Vec3d normal = normalised(area_vector({facet.corners[0], facet.corners[1], facet.corners[2]}));
        const Plane plane{normal, dot(normal, facet.corners[0]) + size * 1e-4};
        const auto is_beyond = [&](Vec3d corner) { return plane.height_of(corner) > size * 0.03; };
        const auto is_same = [&](const Plane& other) {
            return dot(other.normal, normal) > 0.99 && std::abs(other.height_of(facet.corners[0])) < size * 0.01;
        };
        if (std::ranges::any_of(part.hull, is_beyond) && std::ranges::none_of(planes, is_same)) planes.push_back(plane);
        if (planes.size() == kWalls) return;
    }
}

class PartCutter {
public:
    PartCutter(MeshSolid& solid, double volume) : solid_(solid), volume_(volume) {}

    void add(Polyhedron region, std::vector<Facet> facets, std::size_t cell) {
        CutPart part{.region = std::move(region), .cell = cell, .facets = std::move(facets)};
        std::vector<Facet> boundary = part.facets;
        for (const Polyhedron::Face& face : part.region.faces) {
            for (const auto& [a, b, c] : solid_.section(face)) boundary.push_back({{a, b, c}});
        }
        if (boundary.empty()) return;
        const std::vector<Vec3d> corners = corners_of(boundary);
        part.bounds = bounds_of(corners);
        part.volume = solid_.slices(part.region, corners, kSlicesOfPart).volume();
        SimplifiedHull hull = simplified_hull(corners);
        part.hull = std::move(hull.corners);
        // Slices measure to a few hundredths. A small part is worth cutting only if it is far from convex.
        const double air = hull.volume - part.volume;
        const bool is_airy = air > std::clamp(0.002 * volume_, 0.04 * hull.volume, 0.35 * hull.volume);
        if (is_airy) {
            airy_.push_back({std::move(part), air, sample_of(boundary)});
        } else {
            settled_.push_back(std::move(part));
        }
    }

    /// Returns false if none is worth cutting.
    bool cut_airiest() {
        if (airy_.empty()) return false;
        const auto found = std::ranges::max_element(airy_, {}, &AiryPart::air);
        const AiryPart whole = std::move(*found);
        airy_.erase(found);
        const Plane plane = best_plane(whole);
        for (const Plane& side : {plane, plane.flipped()}) {
            Polyhedron region = whole.part.region;
            region.clip(side);
            if (!region.empty()) add(std::move(region), clipped(whole.part.facets, side), whole.part.cell);
        }
        return true;
    }

    std::vector<CutPart> finish() && {
        for (AiryPart& entry : airy_) settled_.push_back(std::move(entry.part));
        double measured = 0;
        for (const CutPart& part : settled_) measured += part.volume;
        const std::size_t most_corners = std::max(kCornersOfHull, kCornersOfType / settled_.size());
        for (CutPart& part : settled_) {
            // The whole is measured more finely than its parts.
            part.volume =
                measured > 0 ? part.volume * volume_ / measured : volume_ / static_cast<double>(settled_.size());
            part.hull.resize(std::min(part.hull.size(), most_corners));
        }
        return std::move(settled_);
    }

private:
    struct AiryPart {
        CutPart part;
        double air = 0;
        std::vector<Facet> sample;
    };

    static Plane best_plane(const AiryPart& whole) {
        const Bounds3d& bounds = whole.part.bounds;
        std::vector<Plane> planes;
        add_wall_planes(planes, whole.sample, whole.part);
        for (const Vec3d axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
            // Uneven shares keep cuts off the faces that people model.
            for (const double share : {0.2713, 0.5019, 0.7331}) {
                planes.push_back({axis, dot(axis, bounds.min + bounds.size() * share)});
            }
        }
        // Where no cut saves air at once, as in a ring or a cup, this prefers the one that halves the longest side.
        constexpr double kBalanceWeight = 0.1;
        std::vector<double> costs;
        for (const Plane& plane : planes) {
            const auto [low, high] =
                std::ranges::minmax(whole.part.hull, {}, [&](Vec3d corner) { return plane.height_of(corner); });
            const double balance = 2 * std::min(-plane.height_of(low), plane.height_of(high)) / length(bounds.size());
            costs.push_back(simplified_hull(corners_of(clipped(whole.sample, plane))).volume +
                            simplified_hull(corners_of(clipped(whole.sample, plane.flipped()))).volume -
                            kBalanceWeight * balance * whole.air);
        }
        return planes[std::ranges::min_element(costs) - costs.begin()];
    }

    MeshSolid& solid_;
    double volume_;
    std::vector<CutPart> settled_;
    std::vector<AiryPart> airy_;
};

// No more than there is room for, or slivers would join each other into a few pieces of very many hulls.
int pieces_that_fit(const Bounds3d& bounds, int wanted) {
    const Vec3d across = bounds.size() / kShortestPiece;
    const double room = std::max(across.x, 1.0) * std::max(across.y, 1.0) * std::max(across.z, 1.0);
    return static_cast<int>(std::min<double>(wanted, room));
}

}  // namespace

Cutting cut_mesh(MeshSolid& solid, const Filling& whole, const FractureOptions& options) {
    FractureOptions fitted = options;
    fitted.pieces = pieces_that_fit(solid.bounds(), options.pieces);
    const std::vector<Polyhedron> cells = cells_of(whole, fitted, solid.room());
    PartCutter cutter(solid, whole.volume());
    for (std::size_t site = 0; site < cells.size(); ++site) {
        const Polyhedron& cell = cells[site];
        if (!cell.empty()) cutter.add(cell, solid.facets_in(cell), site);
    }
    int cuts = options.extra_hulls.value_or(32 + fitted.pieces / 2);
    while (cuts > 0 && cutter.cut_airiest()) --cuts;

    Cutting cutting{std::move(cutter).finish()};
    cutting.find_seams(100 * kPlaneTolerance, [&](const Polyhedron::Face& face) { return solid.section(face); });
    return cutting;
}

}  // namespace crumple::content
