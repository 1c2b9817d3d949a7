#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "content/models/model.h"

namespace crumple::content {

/// A cell of a SolidGrid, or the lowest corner of that cell.
using GridPoint = std::array<int, 3>;
/// A convex polygon.
using GridPolygon = std::vector<Vec3d>;

/// What is left of `polygon` between two planes across an axis.
GridPolygon clip_to_slab(const GridPolygon& polygon, int axis, double low, double high);

/// Which cells of a model's bounds its solid touches. The mesh may have holes, overlapping parts and inverted faces.
/// In the grid's own space a cell is a unit cube.
class SolidGrid {
public:
    /// Along each axis.
    static constexpr int kCells = 32;

    /// The mesh has at least one triangle.
    explicit SolidGrid(const ModelMesh& mesh);

    const std::vector<GridPolygon>& triangles() const { return triangles_; }
    Vec3d cell_size() const { return cell_size_; }
    /// The result is held within the model's bounds.
    Vec3d to_model(Vec3d point) const;

    /// The outermost corners lie just beyond the model, so they follow their neighbours. That closes an open base.
    bool is_corner_inside(GridPoint corner) const {
        for (int& coordinate : corner) coordinate = std::clamp(coordinate, 1, kCells - 1);
        return votes_[index_of(corner)] >= kVotesForInside;
    }
    bool is_solid(const GridPoint& cell) const { return on_surface_[index_of(cell)] != 0 || is_corner_inside(cell); }

private:
    static constexpr int kCorners = kCells + 1;
    /// A ray along each of the six directions votes "inside" if it leaves more surfaces than it enters. Four votes
    /// accept a tube with both ends open.
    static constexpr int kVotesForInside = 4;

    static int index_of(const GridPoint& p) { return (p[2] * kCorners + p[1]) * kCorners + p[0]; }
    void mark_surface(const GridPolygon& polygon, int axis, GridPoint cell);
    void vote_along(int axis);

    Vec3d origin_;
    Vec3d cell_size_;
    std::vector<GridPolygon> triangles_;
    std::vector<std::uint8_t> on_surface_;
    std::vector<std::uint8_t> votes_;
};

}  // namespace crumple::content
