#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/core/dent_data.h"
#include "sim/math/aabb.h"
#include "sim/math/assert.h"

namespace crumple::sim {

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
    CRUMPLE_ASSERT(corner >= 0 && corner < 8);
    return {cell[0] + (corner & 1), cell[1] + (corner >> 1 & 1), cell[2] + (corner >> 2)};
}

/// The most of its length, in hundredths, that a direction in a cell may lose. Each leaves room for the next.
enum class Soundness : std::uint8_t {
    kPressed = 85,
    kFolded = 94,
    /// After a record's rounding.
    kRounded = 99,
};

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
    bool is_sound(const GridIndex& cell, Soundness soundness) const;

    CRUMPLE_FIELDS(Lattice, grid, offsets)
};

/// The box that nodes stay in as they fold outward. It is no larger than a moving body may be.
Aabb room_around(const LatticeGrid& grid);

/// Takes nodes back toward where they were `before`, as far as it takes to make each changed cell sound.
void keep_sound(Lattice& lattice, const std::vector<Offset>& before, Soundness soundness);

/// Throws InputError unless there is an offset for each node or none, every node is in the grid's room and every cell
/// is sound. The grid itself is trusted.
void validate(const Lattice& lattice);

}  // namespace crumple::sim
