#include "sim/dents/press.h"

#include <algorithm>
#include <array>
#include <vector>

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
    return distance >= reach ? Ratio{} : Ratio::of((reach - distance).raw, reach.raw);
}

// A flat face pushes with all of itself, so the nodes just beyond its edges go as far as those within.
Aabb spread_to_nodes(Aabb area, const LatticeGrid& grid) {
    for (int axis = 0; axis < 3; ++axis) {
        if (area.size()[axis] < grid.cell_size[axis]) continue;
        const Length near = grid.cell_size[axis] / 8;
        area.low[axis] = std::min(area.low[axis], grid.plane(axis, grid.cell_at(axis, area.low[axis] + near)));
        area.high[axis] = std::max(area.high[axis], grid.plane(axis, grid.cell_at(axis, area.high[axis] - near) + 1));
    }
    return area;
}

// The form of a whole dent. Sheet metal is drawn into it in straight slopes that end in a crease, and what is behind it
// folds up from the front, so that the rest keeps its shape.
struct DentForm {
    Length depth;
    Length radius;
    Length reach;

    Length depth_at(Length aside, Length behind) const { return depth * fading(aside, radius) * fading(behind, reach); }
};

// Each node's share of the push, as a lattice of its own, so that it can be read at any point. It is the difference
// between the dent's forms before and after, so that many small pushes leave what one large one would.
Lattice shares_of(const Lattice& lattice, const DentProfile& profile, const Press& push) {
    const LatticeGrid& grid = lattice.grid;
    const Offset middle = push.area.centre();
    const Aabb area = spread_to_nodes(push.area, grid);
    const Length cell = span_along(grid.cell_size, push.direction);
    // One narrower than a cell could fall between the nodes.
    const Length least_radius = std::max(profile.radius, (component_sum(grid.cell_size) - cell) / 2);
    const Length most_reach = std::max(cell, distance_to_leave(grid.bounds(), middle, push.direction));
    // With these slopes, a cell at the edge of the deepest dent is sheared and crushed about as far as is sound.
    const auto form_at = [&](Length depth) {
        return DentForm{depth, std::max(least_radius, depth * 1.5_ratio),
                        std::min(cell + depth * 1.3_ratio, most_reach)};
    };
    const DentForm before = form_at(std::max(dot(lattice.offset_at(middle), push.direction), Length{}));
    const DentForm after = form_at(before.depth + push.depth);
    Lattice shares{grid, std::vector<Offset>(grid.node_count())};
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        const Offset position = grid.position(node);
        const Offset away = position - highest(area.low, lowest(area.high, position));
        const Length behind = dot(away, push.direction);
        const Offset across = away - along(push.direction, behind);
        if (behind >= after.reach || largest_component(across) >= after.radius) return;
        const Length aside = length(across);
        const Length left = push.depth - (after.depth_at(aside, behind) - before.depth_at(aside, behind));
        const Ratio share = fading(left, push.depth) * fading(-behind - cell, cell);
        shares.offsets[grid.number(node)] = along(push.direction, 1_m * share);
    });
    return shares;
}

void move_node(Lattice& lattice, const DentProfile& profile, const GridIndex& node, const Offset& step) {
    const Offset position = lattice.grid.position(node);
    Offset& offset = lattice.offsets[lattice.grid.number(node)];
    // A node that came from a record may have been left outside.
    const Aabb box = lattice.grid.bounds().including(position + offset);
    offset += step;
    if (const Polar<Length> moved = polar(offset); moved.length > profile.max_depth) {
        offset = along(moved.direction, profile.max_depth);
    }
    offset = highest(box.low, lowest(box.high, position + offset)) - position;
}

// A goal's depth is measured from where it began. Each node moves by the mean of what the goals in its cells still
// lack, weighted by its share in each.
void move_toward(Lattice& lattice, const DentProfile& profile, std::span<const Intrusion> goals,
                 const Direction& direction) {
    const LatticeGrid& grid = lattice.grid;
    std::vector<Length> sums(grid.node_count());
    std::vector<Tuning> weights(grid.node_count());
    for (const auto& [rest, level] : goals) {
        const Length lack = level - dot(lattice.offset_at(rest), direction);
        if (lack <= profile.tolerance / 4) continue;
        const GridIndex cell{grid.cell_at(0, rest.x), grid.cell_at(1, rest.y), grid.cell_at(2, rest.z)};
        std::array<Ratio, 3> low_share;
        for (int axis = 0; axis < 3; ++axis)
            low_share[axis] = fading(rest[axis] - grid.plane(axis, cell[axis]), grid.cell_size[axis]);
        for (int corner = 0; corner < 8; ++corner) {
            Tuning weight = Tuning::one();
            for (int axis = 0; axis < 3; ++axis)
                weight = weight * ((corner >> axis & 1) != 0 ? Ratio::one() - low_share[axis] : low_share[axis]);
            const std::size_t number = grid.number(corner_of(cell, corner));
            sums[number] += lack * weight;
            weights[number] += weight;
        }
    }
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        const std::size_t number = grid.number(node);
        if (sums[number] == Length{}) return;
        move_node(lattice, profile, node,
                  along(direction, to<Length>(sums[number] / std::max(weights[number], 0.5_tuning))));
    });
}

// The other corners of an unsound cell follow the one that has gone furthest, but by no more than `most` from `before`.
// Returns whether there was such a cell.
bool pass_crush_on(Lattice& lattice, const DentProfile& profile, const std::vector<Offset>& before,
                   const Direction& direction, Length most) {
    const LatticeGrid& grid = lattice.grid;
    std::vector<Length> steps(grid.node_count());
    bool is_any_unsound = false;
    for_each_index({}, {grid.cells[0] - 1, grid.cells[1] - 1, grid.cells[2] - 1}, [&](const GridIndex& cell) {
        std::array<std::size_t, 8> corners{};
        for (int corner = 0; corner < 8; ++corner) corners[corner] = grid.number(corner_of(cell, corner));
        const auto has_moved = [&](std::size_t number) { return lattice.offsets[number] != before[number]; };
        if (std::ranges::none_of(corners, has_moved) || lattice.is_sound(cell, Soundness::kPressed)) return;
        is_any_unsound = true;
        const auto level = [&](std::size_t number) { return dot(lattice.offsets[number], direction); };
        const Length lead = level(std::ranges::max(corners, {}, level));
        for (const std::size_t number : corners) {
            const Length left = most - dot(lattice.offsets[number] - before[number], direction);
            steps[number] = std::max(steps[number], std::min((lead - level(number)) / 6, left));
        }
    });
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        const Length step = steps[grid.number(node)];
        if (step != Length{}) move_node(lattice, profile, node, along(direction, step));
    });
    return is_any_unsound;
}

// Makes the lattice sound after a push. Taking nodes back is the last resort, since it leaves cells jagged and at their
// limit, where they stop every later push.
void pack(Lattice& lattice, const DentProfile& profile, const std::vector<Offset>& before, const Direction& direction,
          Length most) {
    constexpr int kMostRounds = 16;
    for (int round = 0; round < kMostRounds; ++round) {
        if (!pass_crush_on(lattice, profile, before, direction, most)) return;
    }
    keep_sound(lattice, before, Soundness::kPressed);
}

}  // namespace

Direction nearest_axis(const Direction& direction) {
    int axis = 0;
    while (abs(direction[axis]) < largest_component(direction)) ++axis;
    Direction nearest;
    nearest[axis] = direction[axis] > Ratio{} ? Ratio::one() : -Ratio::one();
    return nearest;
}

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
    for_each_index({}, grid.last_node(), [&](const GridIndex& node) {
        const Offset& share = shares.offsets[grid.number(node)];
        if (share != Offset{}) move_node(lattice, profile, node, share * factor);
    });
    pack(lattice, profile, before, push.direction, push.depth);
    return dot(lattice.offset_at(middle) - start, push.direction);
}

void flatten(Lattice& lattice, const DentProfile& profile, std::span<const Intrusion> intrusions,
             const Direction& normal) {
    constexpr int kFittingRounds = 3;
    const Direction direction = nearest_axis(normal);
    lattice.offsets.resize(lattice.grid.node_count());
    const Lattice before = lattice;
    std::vector<Intrusion> goals(intrusions.begin(), intrusions.end());
    Length deepest;
    for (auto& [rest, depth] : goals) {
        depth = to<Length>(depth / dot(direction, normal));
        deepest = std::max(deepest, depth);
        depth += dot(before.offset_at(rest), direction);
    }
    for (int round = 0; round < kFittingRounds; ++round) move_toward(lattice, profile, goals, direction);
    // Nodes go further than the points between them.
    pack(lattice, profile, before.offsets, direction, deepest * 2);
}

}  // namespace crumple::sim
