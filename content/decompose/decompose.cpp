// The model's bounds are cut by planes, always through the part whose hull holds the most air. Cuts are chosen on a
// grid, so their cost does not grow with the mesh; the hulls are then made of the real triangles.
#include "content/decompose/decompose.h"

#include <optional>

#include "content/decompose/solid_grid.h"
#include "content/geometry/numbers.h"
#include "content/geometry/thicken.h"
#include "content/models/mesh_pieces.h"
#include "sim/collision/convex.h"

namespace crumple::content {
namespace {

/// A part is left whole if the air in its hull is less than this share of the whole solid.
constexpr double kAirTolerance = 0.005;
/// Where no cut saves air at once, as in a ring or a cup, this weight prefers the one that halves the longest side.
constexpr double kCutBalanceWeight = 0.05;
constexpr int kCoarseCuts = 6;

Vec3d to_vector(const GridPoint& point) { return {1.0 * point[0], 1.0 * point[1], 1.0 * point[2]}; }

/// The hull of the points, each grown into a small cube if they are flat.
sim::SharedConvex thick_hull(std::vector<Vec3d> points, double thickness) {
    const auto hull_of = [](const std::vector<Vec3d>& all) {
        std::vector<sim::Offset> offsets(all.size());
        std::ranges::transform(all, offsets.begin(), [](Vec3d point) { return from_double<sim::Length>(point); });
        return sim::try_make_hull(offsets);
    };
    if (sim::SharedConvex hull = hull_of(points)) return hull;
    return hull_of(thickened(std::move(points), thickness));
}

/// The cells from `low` up to but not including `high`.
struct Part {
    GridPoint low{};
    GridPoint high{};
    int solid = 0;
    /// Empty cells inside the hull of the solid ones.
    int air = 0;
};

int cells_inside(const sim::ConvexView& hull, const Part& part) {
    constexpr double kOnTheFace = 0.01;
    std::vector<std::pair<Vec3d, double>> planes;
    for (const sim::HullFace& face : hull.faces)
        planes.emplace_back(to_double(face.normal), to_double(face.offset) + kOnTheFace);
    int count = 0;
    for (int z = part.low[2]; z < part.high[2]; ++z) {
        for (int y = part.low[1]; y < part.high[1]; ++y) {
            double first = part.low[0];
            double last = part.high[0] - 1;
            for (const auto& [normal, offset] : planes) {
                const double room = offset - normal.y * y - normal.z * z;
                if (normal.x > 0) last = std::min(last, room / normal.x);
                if (normal.x < 0) first = std::max(first, room / normal.x);
                if (normal.x == 0 && room < 0) last = -1;
                if (first > last) break;
            }
            if (first <= last) count += static_cast<int>(std::floor(last) - std::ceil(first)) + 1;
        }
    }
    return count;
}

/// Shrinks the box to the solid cells in it, and counts them and the air.
Part measure(const SolidGrid& grid, const GridPoint& low, const GridPoint& high) {
    Part part{.low = high, .high = low};
    std::vector<Vec3d> row_ends;
    GridPoint cell{};
    for (cell[2] = low[2]; cell[2] < high[2]; ++cell[2]) {
        for (cell[1] = low[1]; cell[1] < high[1]; ++cell[1]) {
            const int before = part.solid;
            for (cell[0] = low[0]; cell[0] < high[0]; ++cell[0]) {
                if (!grid.is_solid(cell)) continue;
                if (part.solid++ == before) row_ends.insert(row_ends.end(), 2, to_vector(cell));
                row_ends.back() = to_vector(cell);
                for (int axis = 0; axis < 3; ++axis) {
                    part.low[axis] = std::min(part.low[axis], cell[axis]);
                    part.high[axis] = std::max(part.high[axis], cell[axis] + 1);
                }
            }
        }
    }
    constexpr double kLayerThickness = 0.1;
    const sim::SharedConvex hull = thick_hull(std::move(row_ends), kLayerThickness);
    part.air = hull ? std::max(0, cells_inside(hull->view(), part) - part.solid) : 0;
    return part;
}

struct Cut {
    int axis = 0;
    int at = 0;
    std::array<Part, 2> halves;
    double cost = Bounds3d::kFar;
};

/// For a part that has air, and so is more than one cell.
Cut best_cut(const SolidGrid& grid, const Part& part) {
    const auto side = [&](int axis, int cells) { return cells * grid.cell_size()[axis]; };
    const auto width = [&](int axis) { return part.high[axis] - part.low[axis]; };
    const double longest = std::max({side(0, width(0)), side(1, width(1)), side(2, width(2))});
    Cut best;
    const auto consider = [&](int axis, int at) {
        if (at <= part.low[axis] || at >= part.high[axis]) return;
        GridPoint first_high = part.high;
        GridPoint second_low = part.low;
        first_high[axis] = second_low[axis] = at;
        Cut cut{axis, at, {measure(grid, part.low, first_high), measure(grid, second_low, part.high)}};
        const double balance = 2 * side(axis, std::min(at - part.low[axis], part.high[axis] - at)) / longest;
        cut.cost = cut.halves[0].air + cut.halves[1].air - kCutBalanceWeight * balance * part.air;
        if (cut.cost < best.cost) best = cut;
    };
    for (int axis = 0; axis < 3; ++axis) {
        const int steps = std::min(kCoarseCuts, width(axis));
        for (int step = 1; step < steps; ++step) consider(axis, part.low[axis] + width(axis) * step / steps);
    }
    for (const int step : {2, 1, 1}) {
        const int around = best.at;
        consider(best.axis, around - step);
        consider(best.axis, around + step);
    }
    return best;
}

/// Points whose hull is that of the solid within the part: its clipped triangles, and its corners that are inside.
std::vector<Vec3d> points_of(const SolidGrid& grid, const Part& part) {
    std::vector<Vec3d> points;
    for (const GridPolygon& triangle : grid.triangles()) {
        const auto is_apart = [&](int axis) {
            const auto [low, high] = std::minmax({triangle[0][axis], triangle[1][axis], triangle[2][axis]});
            return high < part.low[axis] || low > part.high[axis];
        };
        if (is_apart(0) || is_apart(1) || is_apart(2)) continue;
        GridPolygon inside = triangle;
        for (int axis = 0; axis < 3; ++axis) inside = clip_to_slab(inside, axis, part.low[axis], part.high[axis]);
        for (const Vec3d point : inside) points.push_back(grid.to_model(point));
    }
    for (int bits = 0; bits < 8; ++bits) {
        GridPoint corner{};
        for (int axis = 0; axis < 3; ++axis) corner[axis] = ((bits >> axis & 1) != 0 ? part.high : part.low)[axis];
        if (grid.is_corner_inside(corner)) points.push_back(grid.to_model(to_vector(corner)));
    }
    std::ranges::sort(points);
    points.erase(std::unique(points.begin(), points.end()), points.end());
    return points;
}

}  // namespace

std::vector<sim::HullDef> decompose(const ModelMesh& mesh, int max_hulls) {
    const Bounds3d bounds = mesh.bounds();
    for (const Vec3d corner : {bounds.min, bounds.max}) sim::require_near_origin(from_double<sim::Length>(corner));

    const SolidGrid grid(without_back_faces(mesh));
    std::vector<Part> parts{measure(grid, {}, {SolidGrid::kCells, SolidGrid::kCells, SolidGrid::kCells})};
    const double tolerance = kAirTolerance * parts.front().solid;
    while (std::ssize(parts) < max_hulls) {
        Part& worst = *std::ranges::max_element(parts, {}, &Part::air);
        if (worst.air <= tolerance) break;
        const Cut cut = best_cut(grid, worst);
        worst = cut.halves[0];
        parts.push_back(cut.halves[1]);
    }

    std::vector<sim::HullDef> hulls;
    for (const Part& part : parts) {
        // A hull is stored as its vertices and built again from them, so that is what must succeed.
        const sim::SharedConvex hull = thick_hull(points_of(grid, part), kSheetThickness);
        if (!hull || !sim::try_make_hull(hull->view().vertices)) continue;
        hulls.push_back({{hull->view().vertices.begin(), hull->view().vertices.end()}});
    }
    return hulls;
}

}  // namespace crumple::content
