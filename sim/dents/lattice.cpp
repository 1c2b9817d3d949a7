#include "sim/dents/lattice.h"

#include <algorithm>
#include <utility>

#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

constexpr int kFractionBits = 20;

Offset blend(const Offset& from, const Offset& until, std::int64_t fraction) {
    CRUMPLE_ASSERT(fraction >= 0 && fraction <= 1 << kFractionBits);
    const auto part = [fraction](Length whole) { return Length{shift_round(whole.raw * fraction, kFractionBits)}; };
    const Offset step = until - from;
    return from + Offset{part(step.x), part(step.y), part(step.z)};
}

std::int64_t squared(const Offset& v) {
    CRUMPLE_ASSERT(is_short(v));
    return v.x.raw * v.x.raw + v.y.raw * v.y.raw + v.z.raw * v.z.raw;
}

Length root(std::int64_t square) {
    CRUMPLE_ASSERT(square >= 0);
    return Length{floor_root(static_cast<std::uint64_t>(square))};
}

using Matrix = std::array<std::array<std::int64_t, 3>, 3>;

// Sylvester's criterion, for a symmetric matrix.
bool is_positive_definite(const Matrix& m) {
    const std::int64_t minor = m[0][0] * m[1][1] - m[0][1] * m[0][1];
    const std::int64_t determinant =
        minor * m[2][2] + 2 * m[0][1] * m[1][2] * m[0][2] - m[0][0] * m[1][2] * m[1][2] - m[1][1] * m[0][2] * m[0][2];
    return m[0][0] > 0 && minor > 0 && determinant > 0;
}

}  // namespace

Offset Lattice::offset_at(const Offset& rest) const {
    if (!is_dented()) return {};
    CRUMPLE_ASSERT(offsets.size() == grid.node_count());
    GridIndex cell;
    std::array<std::int64_t, 3> fraction;
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t size = grid.cell_size[axis].raw;
        const std::int64_t inside =
            std::clamp<std::int64_t>((rest - grid.origin)[axis].raw, 0, size * grid.cells[axis]);
        CRUMPLE_ASSERT(size > 0 && shift_fits(inside, kFractionBits));
        const std::int64_t place = (inside << kFractionBits) / size;
        cell[axis] = std::min<int>(static_cast<int>(place >> kFractionBits), grid.cells[axis] - 1);
        fraction[axis] = place - (std::int64_t{cell[axis]} << kFractionBits);
    }
    const auto edge = [&](int corner) {
        const std::size_t node = grid.number(corner_of(cell, corner));
        return blend(offsets[node], offsets[node + 1], fraction[0]);
    };
    return blend(blend(edge(0), edge(2), fraction[1]), blend(edge(4), edge(6), fraction[1]), fraction[2]);
}

Offset Lattice::rest_of(const Offset& point) const {
    // Short steps against the error converge because sound cells make the deformation monotone. But in crushed metal a
    // step s changes the error by a far smaller d, so while the error falls, the next is scaled by the secant s.d /
    // d.d.
    constexpr int kMaxSteps = 24;
    constexpr Tuning kShort = 0.75_tuning;
    constexpr Tuning kLongest = 6_tuning;
    Offset rest = point - offset_at(point);
    Offset stride;
    Offset last_error;
    for (int step = 0; step < kMaxSteps; ++step) {
        const Offset error = deformed(rest) - point;
        if (largest_component(error) < 0.0005_m) break;
        Tuning scale = kShort;
        if (step < kMaxSteps / 2 && largest_component(error) < largest_component(last_error)) {
            const auto change = wide(last_error - error);
            scale = std::clamp(to<Tuning>(dot(wide(stride), change) / dot(change, change)), kShort, kLongest);
        }
        stride = error * scale;
        rest -= stride;
        last_error = error;
    }
    return rest;
}

Length Lattice::depth_in(const Aabb& box) const {
    if (!is_dented() || !box.overlaps(grid.bounds())) return {};
    // The largest value is at a corner of some cell's share of the box.
    GridIndex first;
    GridIndex last;
    for (int axis = 0; axis < 3; ++axis) {
        first[axis] = grid.cell_at(axis, box.low[axis]);
        last[axis] = grid.cell_at(axis, box.high[axis]) + 1;
    }
    bool has_moved = false;
    for_each_index(first, last, [&](const GridIndex& node) { has_moved |= offsets[grid.number(node)] != Offset{}; });
    if (!has_moved) return {};
    std::int64_t furthest = 0;
    for_each_index(first, last, [&](const GridIndex& node) {
        const Offset position = grid.position(node);
        const Offset corner = highest(box.low, lowest(box.high, position));
        furthest = std::max(furthest, squared(corner == position ? offsets[grid.number(node)] : offset_at(corner)));
    });
    return root(furthest);
}

Length Lattice::distance_from(const Lattice& other) const {
    CRUMPLE_ASSERT(!is_dented() || !other.is_dented() || grid == other.grid);
    std::int64_t furthest = 0;
    for (std::size_t node = 0; node < std::max(offsets.size(), other.offsets.size()); ++node) {
        const auto of = [node](const Lattice& lattice) {
            return lattice.is_dented() ? lattice.offsets[node] : Offset{};
        };
        furthest = std::max(furthest, squared(of(*this) - of(other)));
    }
    return root(furthest);
}

bool Lattice::is_sound(const GridIndex& cell, Soundness soundness) const {
    // The gradient anywhere in a cell is a weighted mean of those at its corners, so testing the corners is enough.
    constexpr int kBits = 12;
    const std::int64_t most_lost = (static_cast<std::int64_t>(soundness) << kBits) / 100;
    constexpr std::int64_t kSteepest = std::int64_t{32} << kBits;
    if (!is_dented()) return true;
    std::array<Offset, 8> moved;
    for (int corner = 0; corner < 8; ++corner) moved[corner] = offsets[grid.number(corner_of(cell, corner))];
    // By the corner that an edge starts from, then its axis, then the part of the offset.
    std::array<Matrix, 8> slopes;
    Matrix steepest{};
    std::array<std::int64_t, 3> most_crushed{};
    for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t per_cell = (std::int64_t{1} << 40) / grid.cell_size[axis].raw;
        for (int corner = 0; corner < 8; ++corner) {
            if ((corner >> axis & 1) != 0) continue;
            const Offset change = moved[corner | 1 << axis] - moved[corner];
            std::array<std::int64_t, 3>& slope = slopes[corner][axis];
            slope = {change.x.raw, change.y.raw, change.z.raw};
            for (int row = 0; row < 3; ++row) {
                CRUMPLE_ASSERT(product_fits(slope[row], per_cell));
                slope[row] = (slope[row] * per_cell) >> (40 - kBits);
                steepest[axis][row] = std::max({steepest[axis][row], slope[row], -slope[row]});
            }
            most_crushed[axis] = std::min(most_crushed[axis], slope[axis]);
        }
        if (std::ranges::max(steepest[axis]) > kSteepest) return false;
    }
    // Most cells pass by Gershgorin's bound: each entry of the diagonal outweighs the rest of its row.
    const auto dominates = [&](int axis, int second, int third) {
        return 2 * (most_lost + most_crushed[axis]) >
               steepest[axis][second] + steepest[second][axis] + steepest[axis][third] + steepest[third][axis];
    };
    if (dominates(0, 1, 2) && dominates(1, 2, 0) && dominates(2, 0, 1)) return true;
    for (int corner = 0; corner < 8; ++corner) {
        Matrix doubled{};
        for (int axis = 0; axis < 3; ++axis) {
            const std::array<std::int64_t, 3>& slope = slopes[corner & ~(1 << axis)][axis];
            for (int row = 0; row < 3; ++row) {
                doubled[row][axis] += slope[row];
                doubled[axis][row] += slope[row];
            }
            doubled[axis][axis] += 2 * most_lost;
        }
        if (!is_positive_definite(doubled)) return false;
    }
    return true;
}

Aabb room_around(const LatticeGrid& grid) {
    const Aabb box = grid.bounds();
    Offset margin;
    for (int axis = 0; axis < 3; ++axis) {
        const Length size = box.size()[axis];
        margin[axis] = std::clamp((limits::kMaxMovingSize - size) / 2, Length{}, size / 3);
    }
    return {box.low - margin, box.high + margin};
}

// In ever longer steps, at the corners of each unsound cell.
void keep_sound(Lattice& lattice, const std::vector<Offset>& before, Soundness soundness) {
    CRUMPLE_ASSERT(before.size() == lattice.offsets.size());
    constexpr std::array kKept{0.75_ratio, 0.7_ratio, 0.6_ratio, 0.5_ratio, 0.3_ratio};
    const LatticeGrid& grid = lattice.grid;
    const GridIndex last_cell{grid.cells[0] - 1, grid.cells[1] - 1, grid.cells[2] - 1};
    // A cell goes by the number of its lowest node.
    std::vector<std::uint8_t> is_suspect(before.size());
    std::vector<std::uint8_t> is_too_far(before.size());
    std::vector<GridIndex> suspects;
    std::vector<GridIndex> too_far;
    const auto suspect_cells_at = [&](const GridIndex& node) {
        GridIndex low;
        GridIndex high;
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::max(node[axis] - 1, 0);
            high[axis] = std::min(node[axis], last_cell[axis]);
        }
        for_each_index(low, high, [&](const GridIndex& cell) {
            if (std::exchange(is_suspect[grid.number(cell)], 1) == 0) suspects.push_back(cell);
        });
    };
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        if (lattice.offsets[grid.number(node)] != before[grid.number(node)]) suspect_cells_at(node);
    });
    for (std::size_t round = 0; !suspects.empty(); ++round) {
        for (const GridIndex& cell : suspects) {
            is_suspect[grid.number(cell)] = 0;
            if (lattice.is_sound(cell, soundness)) continue;
            for (int corner = 0; corner < 8; ++corner) {
                const GridIndex node = corner_of(cell, corner);
                if (std::exchange(is_too_far[grid.number(node)], 1) == 0) too_far.push_back(node);
            }
        }
        suspects.clear();
        for (const GridIndex& node : too_far) {
            const std::size_t number = grid.number(node);
            is_too_far[number] = 0;
            Offset& offset = lattice.offsets[number];
            if (offset == before[number]) continue;
            offset = before[number] + (offset - before[number]) * (round < kKept.size() ? kKept[round] : Ratio{});
            suspect_cells_at(node);
        }
        too_far.clear();
    }
}

void validate(const Lattice& lattice) {
    if (!lattice.is_dented()) return;
    const LatticeGrid& grid = lattice.grid;
    require(lattice.offsets.size() == grid.node_count(), "a lattice must have an offset for each node");
    // A record's rounding may have moved a node by half of its step.
    const Aabb room = room_around(grid).inflated(largest_component(grid.bounds().size()) / 128);
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        const Offset& offset = lattice.offsets[grid.number(node)];
        require(room.moved(-grid.position(node)).contains({offset, offset}), "a lattice has left its box");
    });
    for_each_index({}, {grid.cells[0] - 1, grid.cells[1] - 1, grid.cells[2] - 1}, [&](const GridIndex& cell) {
        require(lattice.is_sound(cell, Soundness::kRounded), "a lattice is inside out");
    });
}

}  // namespace crumple::sim
