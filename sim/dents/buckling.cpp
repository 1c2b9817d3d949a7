#include "sim/dents/buckling.h"

#include <algorithm>

#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

/// Metal that has lost less of its length than this stays flat.
constexpr Ratio kFlatShare = 0.06_ratio;
/// A side takes a dent of this share of the body's width before the floor bends.
constexpr Ratio kSillShare = 0.12_ratio;

// A sheet that cannot shorten makes a ridge of two cells that have each lost `lost` of their length c. Each is then the
// slope of a right triangle on a base of c - lost, so the ridge is sqrt(c^2 - (c - lost)^2) high. That root starts
// infinitely steeply, and would raise a ridge at a touch, so it is held under a line.
Length ridge_height(Length cell, Length lost) {
    const Length beyond_flat = lost - cell * kFlatShare;
    if (beyond_flat <= Length{}) return {};
    return std::min(to<Length>(square_root(wide(lost) * (cell * 2 - lost))), beyond_flat * 2);
}

// From 0.6 to 1, so that no two folds are alike.
Ratio unevenness(std::size_t node, int axis) {
    return Ratio::one() - 0.4_ratio * Ratio{static_cast<std::int32_t>(hash_of(std::uint64_t{node * 3 + axis}) >> 34)};
}

// How much of a ridge moves a node along an axis. Sides fold away from the middle. The floor is stiff and may be on the
// ground, so it stays, and all above it rises.
Ratio outward_share(const LatticeGrid& grid, const GridIndex& node, int axis) {
    const int cells = grid.cells[axis];
    if (axis == 1) return std::min(Ratio::of(3 * node[1], 2 * cells), Ratio::one());
    return Ratio::of(2 * node[axis] - cells, 2 * cells);
}

void add_folds(const Lattice& pressed, Tuning buckling, std::vector<Offset>& moves) {
    const LatticeGrid& grid = pressed.grid;
    const Offset size = grid.bounds().size();
    for (int axis = 0; axis < 3; ++axis) {
        GridIndex first{};
        GridIndex last = grid.last_node();
        GridIndex next{};
        first[axis] = next[axis] = 1;
        --last[axis];
        const std::size_t stride = grid.number(next);
        for_each_index(first, last, [&](const GridIndex& node) {
            const std::size_t number = grid.number(node);
            const auto at = [&](std::size_t which) { return pressed.offsets[which][axis]; };
            const Length lost = std::min(at(number - stride) - at(number), at(number) - at(number + stride));
            Length height = ridge_height(grid.cell_size[axis], lost) * buckling;
            if (height == Length{}) return;
            // Ridges and valleys alternate from each end, as in a bellows.
            if (std::min(node[axis], grid.cells[axis] - node[axis]) % 2 == 0) height = height / 8;
            for (const int out : {(axis + 1) % 3, (axis + 2) % 3}) {
                moves[number][out] +=
                    std::min(height, size[out] / 3) * outward_share(grid, node, out) * unevenness(number, out);
            }
        });
    }
}

// The floor is a beam along Z with a plastic hinge at the dent. Its two halves stay straight and turn about that hinge,
// so a point at x from the middle also moves along Z by -x times the slope. `inward` is 1 for the side at low X.
void add_bow(const Lattice& pressed, Tuning bending, int inward, std::vector<Offset>& moves) {
    const LatticeGrid& grid = pressed.grid;
    const int side = inward > 0 ? 0 : grid.cells[0];
    const int cells = grid.cells[2];
    Length deepest;
    int hinge = 0;
    for_each_index({side, 0, 0}, {side, grid.cells[1] / 2, cells}, [&](const GridIndex& node) {
        const Length depth = pressed.offsets[grid.number(node)].x * inward;
        if (depth <= deepest) return;
        deepest = depth;
        hinge = node[2];
    });
    const Aabb bounds = grid.bounds();
    const Length excess = deepest - bounds.size().x * kSillShare;
    if (excess <= Length{} || hinge == 0 || hinge == cells) return;
    // A load's moment on a beam goes as the product of its distances from the ends.
    const Length sag = excess * bending * Ratio::of(4 * hinge * (cells - hinge), cells * cells) * inward;
    const auto bow_at = [&](int plane) {
        return plane <= hinge ? sag * plane / hinge : sag * (cells - plane) / (cells - hinge);
    };
    for (int plane = 0; plane <= cells; ++plane) {
        const auto slope = to<Tuning>((bow_at(plane + 1) - bow_at(plane - 1)) / (grid.cell_size.z * 2));
        for_each_index({0, 0, plane}, {grid.cells[0], grid.cells[1], plane}, [&](const GridIndex& node) {
            // Less its mean, so that the centre of mass stays where it is.
            moves[grid.number(node)] +=
                Offset{bow_at(plane) - sag / 2, {}, (bounds.centre().x - grid.plane(0, node[0])) * slope};
        });
    }
}

// `sign` is 1 to add what the lattice's own dents call for, and -1 to take it away.
Lattice with_buckles(const Lattice& from, const DentProfile& profile, int sign) {
    if (!from.is_dented()) return from;
    const LatticeGrid& grid = from.grid;
    std::vector<Offset> moves(grid.node_count());
    add_folds(from, profile.buckling, moves);
    for (const int inward : {-1, 1}) add_bow(from, profile.bending, inward, moves);
    // A record has no room for more.
    const Aabb most = Aabb{}.inflated(profile.max_depth);
    const Aabb room = room_around(grid);
    Lattice result = from;
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        const std::size_t number = grid.number(node);
        if (moves[number] == Offset{}) return;
        const Aabb own = room.moved(-grid.position(node));
        Offset& offset = result.offsets[number];
        offset =
            highest(highest(own.low, most.low), lowest(lowest(own.high, most.high), offset + moves[number] * sign));
    });
    keep_sound(result, from.offsets, Soundness::kFolded);
    return result;
}

}  // namespace

Lattice buckled(const Lattice& pressed, const DentProfile& profile) { return with_buckles(pressed, profile, 1); }

// A fold is at right angles to the crush that raised it, so the whole lattice calls for much the same folds.
Lattice unbuckled(const Lattice& whole, const DentProfile& profile) { return with_buckles(whole, profile, -1); }

}  // namespace crumple::sim
