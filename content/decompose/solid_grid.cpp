#include "content/decompose/solid_grid.h"

namespace crumple::content {
namespace {

/// The model starts this far into the grid, in cells. Uneven numbers keep the round coordinates that people model
/// with, and the diagonals between them, off the grid's planes and lines.
constexpr Vec3d kMargin{0.01371, 0.01913, 0.01157};
constexpr double kModelCells = SolidGrid::kCells - 0.0431;
constexpr double kThinnestModel = 1e-6;

/// Keeps the side on which `sign` times the coordinate is at least `sign` times `limit`.
GridPolygon clip(const GridPolygon& polygon, int axis, double limit, double sign) {
    GridPolygon kept;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3d from = polygon[i];
        const Vec3d to = polygon[(i + 1) % polygon.size()];
        const double from_height = (from[axis] - limit) * sign;
        const double to_height = (to[axis] - limit) * sign;
        if (from_height >= 0) kept.push_back(from);
        if ((from_height < 0) != (to_height < 0))
            kept.push_back(from + (to - from) * (from_height / (from_height - to_height)));
    }
    return kept;
}

/// The first and last cell that a polygon reaches along an axis.
std::array<int, 2> cells_spanned(const GridPolygon& polygon, int axis) {
    const auto [low, high] = std::ranges::minmax(polygon, {}, [axis](Vec3d point) { return point[axis]; });
    return {static_cast<int>(low[axis]), static_cast<int>(high[axis])};
}

}  // namespace

GridPolygon clip_to_slab(const GridPolygon& polygon, int axis, double low, double high) {
    return clip(clip(polygon, axis, low, 1), axis, high, -1);
}

SolidGrid::SolidGrid(const ModelMesh& mesh) : on_surface_(kCorners * kCorners * kCorners), votes_(on_surface_.size()) {
    const Bounds3d bounds = mesh.bounds();
    const auto cell = [&](int axis) { return std::max(bounds.size()[axis], kThinnestModel) / kModelCells; };
    origin_ = bounds.min;
    cell_size_ = {cell(0), cell(1), cell(2)};
    for (const ModelTriangle& triangle : mesh.triangles) {
        GridPolygon& corners = triangles_.emplace_back();
        for (const std::uint32_t index : triangle.vertices) {
            const Vec3d offset = mesh.vertices[index].position - origin_;
            corners.push_back(kMargin +
                              Vec3d{offset.x / cell_size_.x, offset.y / cell_size_.y, offset.z / cell_size_.z});
        }
        mark_surface(corners, 0, {});
    }
    for (int axis = 0; axis < 3; ++axis) vote_along(axis);
}

Vec3d SolidGrid::to_model(Vec3d point) const {
    const auto along = [&](int axis) {
        return std::clamp(point[axis] - kMargin[axis], 0.0, kModelCells) * cell_size_[axis];
    };
    return origin_ + Vec3d{along(0), along(1), along(2)};
}

void SolidGrid::mark_surface(const GridPolygon& polygon, int axis, GridPoint cell) {
    if (polygon.empty()) return;
    const auto [first, last] = cells_spanned(polygon, axis);
    for (cell[axis] = first; cell[axis] <= last; ++cell[axis]) {
        if (axis == 2) {
            on_surface_[index_of(cell)] = 1;
        } else {
            mark_surface(first == last ? polygon : clip_to_slab(polygon, axis, cell[axis], cell[axis] + 1), axis + 1,
                         cell);
        }
    }
}

void SolidGrid::vote_along(int axis) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    // Signed crossings of the surface between each corner and the next along the axis.
    std::vector<int> crossings(votes_.size());
    for (const GridPolygon& triangle : triangles_) {
        const auto [first_u, last_u] = cells_spanned(triangle, u);
        const auto [first_v, last_v] = cells_spanned(triangle, v);
        GridPoint at{};
        for (at[u] = first_u + 1; at[u] <= last_u; ++at[u]) {
            for (at[v] = first_v + 1; at[v] <= last_v; ++at[v]) {
                const auto weight = [&](Vec3d a, Vec3d b) {
                    return (a[u] - at[u]) * (b[v] - at[v]) - (a[v] - at[v]) * (b[u] - at[u]);
                };
                const Vec3d weights{weight(triangle[1], triangle[2]), weight(triangle[2], triangle[0]),
                                    weight(triangle[0], triangle[1])};
                const double total = weights.x + weights.y + weights.z;
                if (weights.x * total <= 0 || weights.y * total <= 0 || weights.z * total <= 0) continue;
                at[axis] =
                    static_cast<int>(dot(weights, {triangle[0][axis], triangle[1][axis], triangle[2][axis]}) / total);
                crossings[index_of(at)] += total > 0 ? 1 : -1;
            }
        }
    }

    GridPoint at{};
    for (at[u] = 0; at[u] < kCorners; ++at[u]) {
        for (at[v] = 0; at[v] < kCorners; ++at[v]) {
            int ahead = 0;
            int behind = 0;
            for (at[axis] = 0; at[axis] < kCorners; ++at[axis]) ahead += crossings[index_of(at)];
            for (at[axis] = 0; at[axis] < kCorners; ++at[axis]) {
                const int index = index_of(at);
                votes_[index] = static_cast<std::uint8_t>(votes_[index] + (ahead != 0 ? 1 : 0) + (behind != 0 ? 1 : 0));
                ahead -= crossings[index];
                behind += crossings[index];
            }
        }
    }
}

}  // namespace crumple::content
