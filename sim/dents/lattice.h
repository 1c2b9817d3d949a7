#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/math/aabb.h"

namespace crumple::sim {

/// A node or a cell, counted along each axis from the lattice's low corner.
using GridIndex = std::array<int, 3>;

/// Equal cells that cover a box.
struct LatticeGrid {
    Offset origin;
    Offset cell_size;
    std::array<std::uint8_t, 3> cells = {1, 1, 1};

    static LatticeGrid covering(const Aabb& bounds, const std::array<std::uint8_t, 3>& cells);

    Length plane(int axis, int index) const { return origin[axis] + cell_size[axis] * index; }
    Offset position(const GridIndex& node) const { return {plane(0, node[0]), plane(1, node[1]), plane(2, node[2])}; }
    GridIndex last_node() const { return {cells[0], cells[1], cells[2]}; }
    Aabb bounds() const { return {origin, position(last_node())}; }
    /// The cell that holds this coordinate, or the nearest one.
    int cell_at(int axis, Length coordinate) const;

    /// X runs fastest, then Y.
    std::size_t number(const GridIndex& node) const {
        return (node[2] * (cells[1] + 1) + node[1]) * (cells[0] + 1) + node[0];
    }
    std::size_t node_count() const { return number(last_node()) + 1; }

    CRUMPLE_FIELDS(LatticeGrid, origin, cell_size, cells)
};

/// Calls visit(index) from `first` to `last` inclusive, with X running fastest.
template <class Visit>
void for_each_index(const GridIndex& first, const GridIndex& last, Visit&& visit) {
    for (int z = first[2]; z <= last[2]; ++z) {
        for (int y = first[1]; y <= last[1]; ++y) {
            for (int x = first[0]; x <= last[0]; ++x) visit(GridIndex{x, y, z});
        }
    }
}

/// Bit n of `corner` chooses the high side of the cell on axis n.
constexpr GridIndex corner_of(const GridIndex& cell, int corner) {
    return {cell[0] + (corner & 1), cell[1] + (corner >> 1 & 1), cell[2] + (corner >> 2)};
}

/// A deformation of space: each node has moved, and the points of a cell follow its eight nodes trilinearly.
struct Lattice {
    LatticeGrid grid;
    /// One for each node, or none while nothing has moved.
    std::vector<Offset> offsets;

    bool is_dented() const { return !offsets.empty(); }

    /// How far the point that began at `rest` has moved. One outside the grid moves as the nearest one inside does.
    Offset offset_at(const Offset& rest) const;
    Offset deformed(const Offset& rest) const { return rest + offset_at(rest); }
    /// Where the point that is now here began.
    Offset rest_of(const Offset& point) const;

    /// The furthest that a point of this box has moved.
    Length depth_in(const Aabb& box) const;
    /// The furthest that a node is from its place in another lattice on the same grid.
    Length distance_from(const Lattice& other) const;

    /// Whether every direction in the cell keeps part of its length, measured along itself. Where all cells pass, no
    /// two points meet, so the lattice is nowhere inside out.
    bool is_sound(const GridIndex& cell) const;

    CRUMPLE_FIELDS(Lattice, grid, offsets)
};

/// Throws InputError unless there is an offset for each node or none, every node is in the grid's box and every cell
/// is sound. The grid itself is trusted.
void validate(const Lattice& lattice);

}  // namespace crumple::sim
