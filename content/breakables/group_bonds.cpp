#include "content/breakables/group_bonds.h"

#include <algorithm>
#include <numeric>

#include "content/fracture/packing.h"
#include "content/geometry/numbers.h"
#include "sim/breakables/section.h"
#include "sim/collision/shape.h"

namespace crumple::content {
namespace {

struct BondedSolid {
    sim::GroupIndex group = 0;
    std::vector<sim::SharedConvex> shapes;
    sim::Aabb bounds;
};

BondedSolid bonded_solid(const sim::BreakableType& type, sim::GroupIndex group) {
    BondedSolid solid{group};
    for (const sim::GroupChild& child : type.groups[group].children) {
        const sim::Shape shape(sim::compound_of(child.shape, type.bounds));
        solid.bounds = solid.shapes.empty() ? shape.bounds() : solid.bounds.merged(shape.bounds());
        for (const sim::ShapeChild& part : shape.children()) solid.shapes.push_back(part.convex);
    }
    return solid;
}

// The hinged or animated group that this one moves with, or the root.
sim::GroupIndex moved_by(const sim::BreakableType& type, sim::GroupIndex group) {
    while (group != 0 && !type.groups[group].hinge && !type.groups[group].animation) group = type.groups[group].parent;
    return group;
}

}  // namespace

void bond_touching_groups(sim::BreakableType& type, std::span<const sim::GroupIndex> wholes,
                          std::span<const sim::GroupIndex> bondable) {
    if (bondable.size() < 2) return;
    std::vector<BondedSolid> solids;
    for (sim::GroupIndex group = 0; group < static_cast<sim::GroupIndex>(wholes.size()); ++group) {
        if (!type.groups[group].children.empty() && std::ranges::binary_search(bondable, wholes[group]))
            solids.push_back(bonded_solid(type, group));
    }

    // Sets of wholes that hold together.
    std::vector<std::size_t> sets(wholes.size());
    std::iota(sets.begin(), sets.end(), std::size_t{0});
    const auto set_of = [&](sim::GroupIndex group) {
        std::size_t at = wholes[group];
        while (sets[at] != at) at = sets[at] = sets[sets[at]];
        return at;
    };
    for (const BondedSolid& a : solids) {
        const sim::Aabb reach = a.bounds.inflated(sim::kWidestJoint);
        for (const BondedSolid& b : std::span(solids.data(), &a)) {
            if (wholes[a.group] == wholes[b.group] || !reach.overlaps(b.bounds)) continue;
            if (moved_by(type, a.group) != moved_by(type, b.group)) continue;
            std::optional<sim::Section> section = sim::section_between(b.shapes, a.shapes, sim::kWidestJoint);
            if (!section) section = sim::section_between(a.shapes, b.shapes, sim::kWidestJoint);
            if (!section) continue;
            type.bonds.push_back(pack_bond(b.group, a.group, to_double(section->area), type.bounds));
            const std::size_t joined = set_of(a.group);
            sets[joined] = set_of(b.group);
        }
    }
    for (const sim::GroupIndex group : bondable) {
        const std::size_t own = set_of(group);
        const std::size_t above = set_of(type.groups[group].parent);
        if (group != 0 && own == above) type.groups[group].strength = {};
        sets[own] = above;
    }
}

}  // namespace crumple::content
