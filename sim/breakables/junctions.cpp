#include "sim/breakables/junctions.h"

#include <algorithm>
#include <utility>

namespace crumple::sim {
namespace {

// For each group of the instance with fewer, so that a heap of instances at one place is not bonded each to each.
constexpr std::size_t kMostJunctionsForAGroup = 64;

struct JoinedGroup {
    const Carrier& carrier;
    GroupIndex group;

    const Node& node() const { return carrier.blueprint().node(group); }
    bool can_join() const { return node().is_solid() && node().is_bondable && carrier.is_attached(group); }
    Length thickness() const { return node().shapes.front()->view().inner_radius; }

    std::pair<Pressure, Mass> sturdiness() const {
        const Blueprint& blueprint = carrier.blueprint();
        return {blueprint.type().substances[blueprint.group(group).substance].resistance.strength, node().moments.mass};
    }

    // The stress in a bond much smaller than its neighbours would be all rounding.
    Area least_area() const {
        Area widest;
        for (const EdgeIndex index : node().edges) {
            const Edge& edge = carrier.blueprint().edges()[index];
            if (edge.kind == Edge::Kind::kBond) widest = std::max(widest, edge.area);
        }
        return std::max(widest / 50, wide(0.003_m) * 0.003_m);
    }

    // With the normal out of this group. An anchored side is bonded across as wide a gap as it would stand across.
    std::optional<Section> section_with(const JoinedGroup& other, const Transform& placement) const {
        std::optional<Section> section = section_between(node().shapes, other.node().shapes, kWidestJoint, placement);
        if (section) return section;
        for (const Foot& foot : carrier.blueprint().feet()) {
            if (foot.group != group || !foot.is_anchored(carrier.anchors)) continue;
            section = section_between(node().shapes, other.node().shapes, kFootingReach, placement);
            if (section && dot(section->normal, foot.outward()) > 0.7_ratio) return section;
        }
        return std::nullopt;
    }
};

Section seen_from_beyond(const Section& section, const Transform& placement) {
    Section beyond = transformed(section, inverse(placement));
    beyond.normal = -beyond.normal;
    return beyond;
}

std::optional<std::array<JunctionEnd, 2>> ends_of(const JoinedGroup& own, const JoinedGroup& other,
                                                  const Transform& placement) {
    const std::optional<Section> section = own.section_with(other, placement);
    if (!section) return std::nullopt;
    return std::array{JunctionEnd{own.carrier.entity, own.group, *section},
                      JunctionEnd{other.carrier.entity, other.group, seen_from_beyond(*section, placement)}};
}

// The gap widens the second solid, so the thinner of the two is measured first.
std::optional<Junction> junction_between(const JoinedGroup& a, const JoinedGroup& b, const Transform& b_in_a) {
    if (b.thickness() < a.thickness()) return junction_between(b, a, inverse(b_in_a));
    std::optional<std::array<JunctionEnd, 2>> ends = ends_of(a, b, b_in_a);
    if (!ends) ends = ends_of(b, a, inverse(b_in_a));
    if (!ends || !is_possible((*ends)[0].section) || !is_possible((*ends)[1].section) ||
        (*ends)[0].section.area < std::min(a.least_area(), b.least_area()))
        return std::nullopt;
    const EntityId weaker = (b.sturdiness() < a.sturdiness() ? b : a).carrier.entity;
    if ((*ends)[0].entity != weaker) std::swap((*ends)[0], (*ends)[1]);
    return Junction{*ends};
}

bool has_room(const BreakableStore& store, const Carrier& carrier) {
    const Anchorage* anchorage = store.anchorages.find(carrier.entity);
    return anchorage == nullptr || anchorage->sides.size() < kMostJunctionsForAGroup * carrier.blueprint().size();
}

}  // namespace

bool add_junctions(BreakableStore& store, const Carrier& carrier, const Abutment& neighbour) {
    const Carrier& other = *neighbour.bondable;
    const Shape& shape = *other.kind.whole_shape;
    const Transform own_in_other = inverse(neighbour.placement);
    bool has_added = false;
    std::vector<std::uint32_t> children;
    std::vector<GroupIndex> groups;
    for (const GroupIndex group : carrier.record.pieces) {
        const JoinedGroup own{carrier, group};
        if (!has_room(store, carrier) && !has_room(store, other)) break;
        if (!own.can_join()) continue;
        shape.list_pieces(own.node().bounds.inflated(kFootingReach).transformed(own_in_other), children);
        groups.clear();
        for (const std::uint32_t child : children) groups.push_back(shape.children()[child].part);
        std::ranges::sort(groups);
        groups.erase(std::unique(groups.begin(), groups.end()), groups.end());
        for (const GroupIndex beside : groups) {
            if (!JoinedGroup{other, beside}.can_join()) continue;
            const std::optional<Junction> junction = junction_between(own, {other, beside}, neighbour.placement);
            if (!junction) continue;
            const bool is_first = junction->ends[0].entity == carrier.entity;
            store.anchorages.add(*junction, (is_first ? carrier : other).kind, (is_first ? other : carrier).kind);
            has_added = true;
        }
    }
    return has_added;
}

}  // namespace crumple::sim
