#include "sim/dents/press.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// The size of a box along a direction, between its sides for an axis and blended for the rest.
Length span_along(const Offset& size, const Direction& direction) {
    const auto share = [&](int axis) { return size[axis] * direction[axis] * direction[axis]; };
    return share(0) + share(1) + share(2);
}

Length distance_to_leave(const Aabb& box, const Offset& from, const Direction& direction) {
    Length nearest = kMaxOffset;
    for (int axis = 0; axis < 3; ++axis) {
        // A side that the push only grazes does not hold it back.
        if (abs(direction[axis]) < 0.5_ratio) continue;
        const Length side = direction[axis] > Ratio{} ? box.high[axis] : box.low[axis];
        nearest = std::min(nearest, to<Length>((side - from[axis]) / direction[axis]));
    }
    return nearest;
}

// 1 at no distance, and 0 from `reach` on.
Ratio fading(Length distance, Length reach) {
    if (distance <= Length{}) return Ratio::one();
    return distance >= reach ? Ratio{} : to<Ratio>((reach - distance) / reach);
}

// Each node's share of the push, as a lattice of its own, so that it can be read at any point.
Lattice shares_of(const Lattice& lattice, const DentProfile& profile, const Press& push) {
    const LatticeGrid& grid = lattice.grid;
    const Offset middle = push.area.centre();
    const Length cell = span_along(grid.cell_size, push.direction);
    // The deeper the dent, the more metal folds up behind it and is drawn in beside it. One narrower than a cell could
    // fall between the nodes.
    const Length depth = std::max(dot(lattice.offset_at(middle), push.direction), Length{}) + push.depth;
    const Length radius = std::max({profile.radius, depth * 1.5_ratio, (component_sum(grid.cell_size) - cell) / 2});
    const Length reach =
        std::max(cell, std::min(cell / 2 + depth * 2, distance_to_leave(grid.bounds(), middle, push.direction)));
    Lattice shares{grid, std::vector<Offset>(grid.node_count())};
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        const Offset position = grid.position(node);
        const Offset away = position - highest(push.area.low, lowest(push.area.high, position));
        const Length behind = dot(away, push.direction);
        const Offset aside = away - along(push.direction, behind);
        if (behind >= reach || largest_component(aside) >= radius) return;
        const Ratio near = fading(length(aside), radius);
        const Ratio smooth = near * near + near * near * (Ratio::one() - near) * 2;
        const Ratio share = smooth * fading(behind, reach) * fading(-behind - cell, cell);
        shares.offsets[grid.number(node)] = along(push.direction, 1_m * share);
    });
    return shares;
}

// Takes back the step, a quarter at a time, at the corners of each cell that it would make unsound.
void keep_sound(Lattice& lattice, const std::vector<Offset>& before) {
    CRUMPLE_ASSERT(before.size() == lattice.offsets.size());
    constexpr int kGentleRounds = 12;
    const LatticeGrid& grid = lattice.grid;
    std::vector<bool> changed(before.size());
    for (std::size_t node = 0; node < before.size(); ++node) changed[node] = lattice.offsets[node] != before[node];
    for (int round = 0; std::ranges::find(changed, true) != changed.end(); ++round) {
        std::vector<bool> too_far(before.size());
        for_each_index({}, {grid.cells[0] - 1, grid.cells[1] - 1, grid.cells[2] - 1}, [&](const GridIndex& cell) {
            bool suspect = false;
            for (int corner = 0; corner < 8; ++corner) suspect |= changed[grid.number(corner_of(cell, corner))];
            if (!suspect || lattice.is_sound(cell)) return;
            for (int corner = 0; corner < 8; ++corner) too_far[grid.number(corner_of(cell, corner))] = true;
        });
        for (std::size_t node = 0; node < before.size(); ++node) {
            changed[node] = too_far[node] && lattice.offsets[node] != before[node];
            if (!changed[node]) continue;
            lattice.offsets[node] =
                before[node] + (lattice.offsets[node] - before[node]) * (round < kGentleRounds ? 0.75_ratio : Ratio{});
        }
    }
}

}  // namespace

Length DentResistance::depth_absorbing(Energy energy) const {
    CRUMPLE_ASSERT(room >= Length{});
    if (energy <= Energy{}) return {};
    return std::min(room, to<Length>(energy * 2 / (force + square_root(force * force + stiffness * energy * 2))));
}

Length DentResistance::depth_bearing(Force load) const {
    CRUMPLE_ASSERT(room >= Length{});
    return std::clamp(to<Length>((load - force) / stiffness), Length{}, room);
}

DentResistance resistance_at(const DentProfile& profile, const Lattice& lattice, const Offset& rest,
                             const Direction& direction) {
    Tuning hardness = Tuning::one();
    for (const DamageZone& zone : profile.zones) {
        if (zone.box.contains({rest, rest})) hardness = std::max(hardness * zone.hardness, 0.01_tuning);
    }
    const Length depth = std::max(dot(lattice.offset_at(rest), direction), Length{});
    const Length limit = std::min(profile.max_depth, span_along(lattice.grid.bounds().size(), direction) * 0.45_ratio);
    return {(profile.strength + profile.stiffness * depth) * hardness, profile.stiffness * hardness,
            std::max(limit - depth, Length{})};
}

Length press(Lattice& lattice, const DentProfile& profile, const Press& push) {
    if (push.depth <= Length{}) return {};
    const LatticeGrid& grid = lattice.grid;
    const Offset middle = push.area.centre();
    const Offset start = lattice.offset_at(middle);
    const Lattice shares = shares_of(lattice, profile, push);
    // Between nodes the middle gets less than a full share, so the nodes go further to make up for it.
    const Number scale = push.depth / std::max(dot(shares.offset_at(middle), push.direction), 0.6_m);
    const auto factor = to<Fixed<Dimensionless, std::int64_t, 30>>(scale);
    CRUMPLE_ASSERT(!lattice.is_dented() || lattice.offsets.size() == grid.node_count());
    lattice.offsets.resize(grid.node_count());
    const std::vector<Offset> before = lattice.offsets;
    const Aabb box = grid.bounds();
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        const Offset& share = shares.offsets[grid.number(node)];
        if (share == Offset{}) return;
        Offset& offset = lattice.offsets[grid.number(node)];
        offset += share * factor;
        if (const Polar<Length> moved = polar(offset); moved.length > profile.max_depth) {
            offset = along(moved.direction, profile.max_depth);
        }
        offset = highest(box.low, lowest(box.high, grid.position(node) + offset)) - grid.position(node);
    });
    keep_sound(lattice, before);
    return dot(lattice.offset_at(middle) - start, push.direction);
}

}  // namespace crumple::sim
