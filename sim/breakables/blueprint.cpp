#include "sim/breakables/blueprint.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "crumple/error.h"
#include "sim/breakables/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {
namespace {

void add_shapes(const Solid& solid, const Aabb& bounds, std::vector<SharedConvex>& shapes) {
    const Shape shape(ShapeDef{compound_of(solid, bounds)});
    for (const ShapeChild& child : shape.children()) shapes.push_back(child.convex);
}

// The middle of where two boxes overlap, or of the gap between them.
Offset meeting_point(const Aabb& a, const Aabb& b) {
    return Aabb{highest(a.low, b.low), lowest(a.high, b.high)}.centre();
}

// A piece fits its socket exactly, so it would wedge there as soon as it turned. Real ones lose their edges.
std::vector<SharedConvex> chipped(const Node& node) {
    constexpr Ratio kScale = 0.88_ratio;
    std::vector<SharedConvex> shapes;
    for (const SharedConvex& shape : node.shapes) {
        std::vector<Offset> corners;
        for (const Offset& corner : shape->view().vertices) {
            corners.push_back(node.moments.centre + (corner - node.moments.centre) * kScale);
        }
        const SharedConvex smaller = try_make_hull(corners);
        shapes.push_back(smaller ? smaller : shape);
    }
    return shapes;
}

}  // namespace

Blueprint::Blueprint(BreakableType type) : type_(std::move(type)) {
    validate(type_);
    nodes_.resize(type_.groups.size());
    // From the leaves up, so that a group without children can take its bounds from those below it.
    for (std::size_t index = nodes_.size(); index-- > 0;) {
        try {
            build_node(static_cast<GroupIndex>(index));
        } catch (const InputError& error) {
            refuse_input("group " + std::to_string(index) + ": " + error.what());
        }
    }
    const std::vector<GroupIndex> all = subtree(0);
    for (const GroupIndex index : all) {
        const bool has_mount = mover_of(group(index).parent) == 0 && nodes_[group(index).parent].is_solid();
        if (group(index).animation && !has_mount) {
            refuse_input("an animated group's parent must have a shape, and must not be animated itself");
        }
        if (group(index).hinge) hinged_.push_back(index);
    }
    if (moments_of(all).mass > limits::kMaxMass) refuse_input("a breakable may weigh at most 1,000,000 t");
    bounds_ = bounds_of(all);
    if (!Aabb{}.inflated(limits::kBreakableReach + 0.01_m).contains(bounds_)) {
        refuse_input("a breakable may reach at most 128 m from its origin");
    }
    for (const Bond& bond : type_.bonds) add_bond(bond);
    for (Node& node : nodes_) {
        if (node.is_solid()) node.mass_alone = properties_of(node.moments);
        if (!node.edges.empty() && largest_component(node.bounds.size()) > limits::kMinMovingSize * 2)
            node.chipped_shapes = chipped(node);
    }
    add_links();
    for (const GroupIndex index : std::span(all).subspan(1))
        nodes_[index].is_bondable = nodes_[index].link == kNoEdge && nodes_[group(index).parent].is_bondable;
    for (int side = 0; side < 6; ++side) add_feet(side / 2, side % 2 == 1);
    widen_slivers();
}

// Cutting leaves some bonds next to no area, whose stress would be all rounding. For stress, each has at least a
// fiftieth of the widest bond of one of its pieces.
void Blueprint::widen_slivers() {
    std::vector<Area> widest(size());
    for (const Edge& edge : edges_) {
        if (edge.kind != Edge::Kind::kBond) continue;
        for (const GroupIndex end : {edge.a, edge.b}) widest[end] = std::max(widest[end], edge.area);
    }
    for (std::size_t index = 0; index < edges_.size(); ++index) {
        const Edge& edge = edges_[index];
        Section& section = sections_[index];
        const Area least = std::min(widest[edge.a], widest[edge.b == kWorld ? edge.a : edge.b]) / 50;
        if (edge.has_area() && section.area < least) section = square_section(least, section.centre, section.normal);
    }
}

void Blueprint::build_node(GroupIndex index) {
    Node& node = nodes_[index];
    const Group& def = group(index);
    const bool changes =
        std::ranges::any_of(def.children, [](const auto& child) { return child.damaged_shape.has_value(); });
    for (const GroupChild& child : def.children) {
        const std::size_t first = node.shapes.size();
        add_shapes(child.shape, type_.bounds, node.shapes);
        if (changes) add_shapes(child.damaged_shape.value_or(child.shape), type_.bounds, node.damaged_shapes);
        MassMoments moments;
        for (const SharedConvex& shape : std::span(node.shapes).subspan(first)) {
            moments += sim::moments_of(shape->view(), type_.substances[def.substance].density * child.fill);
        }
        node.moments += child.mass > Mass{} ? moments.with_mass(child.mass) : moments;
    }
    std::ranges::reverse(node.subgroups);
    if (node.is_solid()) {
        node.bounds = node.shapes[0]->bounds();
        for (const SharedConvex& shape : node.shapes) node.bounds = node.bounds.merged(shape->bounds());
        for (const SharedConvex& shape : node.damaged_shapes) node.bounds = node.bounds.merged(shape->bounds());
        if (largest_component(node.bounds.size()) > limits::kMaxMovingSize) {
            refuse_input("a piece may be at most 64 m long");
        }
        if (node.moments.mass < limits::kMinMass) node.moments = node.moments.with_mass(limits::kMinMass);
    } else {
        if (node.subgroups.empty()) refuse_input("it has neither a shape nor groups below it");
        node.bounds = nodes_[node.subgroups[0]].bounds;
        for (const GroupIndex below : node.subgroups) node.bounds = node.bounds.merged(nodes_[below].bounds);
        node.moments.centre = node.bounds.centre();
    }
    if (index > 0) nodes_[def.parent].subgroups.push_back(index);
}

void Blueprint::add_edge(const Edge& edge, const Section& section) {
    CRUMPLE_ASSERT(edge.a < size() && edge.a != edge.b && (edge.b < size() || edge.b == kWorld));
    CRUMPLE_ASSERT(edge.kind != Edge::Kind::kLink || nodes_[edge.a].link == kNoEdge);
    const auto index = static_cast<EdgeIndex>(edges_.size());
    edges_.push_back(edge);
    sections_.push_back(section);
    nodes_[edge.a].edges.push_back(index);
    if (edge.b != kWorld) nodes_[edge.b].edges.push_back(index);
    if (edge.kind == Edge::Kind::kLink) nodes_[edge.a].link = index;
}

Tuning Blueprint::cohesion_between(GroupIndex a, GroupIndex b) const {
    // A parent comes before its groups, so the later of the two cannot be their common ancestor.
    while (a != b) {
        GroupIndex& later = a > b ? a : b;
        CRUMPLE_ASSERT(group(later).parent < later);
        later = group(later).parent;
    }
    Tuning cohesion = group(a).cohesion;
    for (; a != 0; a = group(a).parent) cohesion = cohesion * group(group(a).parent).cohesion;
    return std::max(cohesion, Tuning{1});
}

void Blueprint::add_bond(const Bond& bond) {
    if (mover_of(bond.a) != mover_of(bond.b)) refuse_input("a bond must not lead out of an animated group");
    if (swinger_of(bond.a) != swinger_of(bond.b)) refuse_input("a bond must not lead out of a hinged group");
    const Node& a = nodes_[bond.a];
    const Node& b = nodes_[bond.b];
    const Edge edge{Edge::Kind::kBond,
                    bond.a,
                    bond.b,
                    sim::area_of(bond, type_.bounds),
                    cohesion_between(bond.a, bond.b),
                    direction_of(b.moments.centre - a.moments.centre),
                    meeting_point(a.bounds, b.bounds)};
    // Packing moves corners a little. The hulls of a mesh's pieces only resemble them, and may not meet at all.
    const Length gap = std::max(0.0005_m, largest_component(type_.bounds.size()) * 2 / PackedHull::kSteps);
    std::optional<Section> section = section_between(a.shapes, b.shapes, gap);
    if (!section || section->area * 4 < edge.area) section = section_between(a.shapes, b.shapes, kWidestJoint);
    if (!section || section->area * 4 < edge.area) section = square_section(edge.area, edge.centre, edge.normal);
    section->area = edge.area;
    add_edge(edge, *section);
}

void Blueprint::add_feet(int axis, bool high) {
    const auto reach = [&](const Aabb& box) { return high ? box.high[axis] : -box.low[axis]; };
    // Models seldom stand exactly level.
    const Length level = reach(bounds_) - std::min(bounds_.size()[axis] / 100, 0.02_m);
    for (GroupIndex index = 0; index < static_cast<GroupIndex>(nodes_.size()); ++index) {
        const Node& node = nodes_[index];
        if (!node.is_solid() || reach(node.bounds) < level || mover_of(index) != 0 || swinger_of(index) != 0) continue;
        Foot& foot = feet_.emplace_back(Foot{index, root_link(), axis, high, level, node.moments.centre});
        foot.tip[axis] = high ? node.bounds.high[axis] : node.bounds.low[axis];
        if (root_link() != kNoEdge) continue;
        // A round or pointed foot has no face to stand on, so it gets a share of the piece's outline.
        const Offset size = node.bounds.size();
        const Area least = wide(size[(axis + 1) % 3]) * size[(axis + 2) % 3] / 8;
        const Section section = section_of(faces_beyond(node.shapes, foot.outward(), level))
                                    .value_or(square_section(least, foot.tip, foot.outward()));
        foot.edge = static_cast<EdgeIndex>(edges_.size());
        add_edge({Edge::Kind::kFooting, index, kWorld, std::max(section.area, least), group(0).cohesion, foot.outward(),
                  foot.tip},
                 section);
    }
}

void Blueprint::add_links() {
    const auto is_linked = [this](GroupIndex index) { return group(index).strength > Impulse{}; };
    for (GroupIndex index = 0; index < static_cast<GroupIndex>(nodes_.size()); ++index) {
        const Node& node = nodes_[index];
        if (is_linked(index)) {
            const GroupIndex parent = group(index).parent;
            add_edge({.kind = Edge::Kind::kLink,
                      .a = index,
                      .b = index == 0 || group(index).animation ? kWorld : parent,
                      .centre = meeting_point(node.bounds, nodes_[parent].bounds)});
        }
        if (node.is_solid() || !(is_linked(index) || std::ranges::any_of(node.subgroups, is_linked))) continue;
        for (GroupIndex below = index;;) {
            const auto next = std::ranges::find_if_not(nodes_[below].subgroups, is_linked);
            if (next == nodes_[below].subgroups.end()) break;
            below = *next;
            if (!nodes_[below].is_solid()) continue;
            add_edge({.kind = Edge::Kind::kWeld, .a = index, .b = below, .centre = nodes_[below].moments.centre});
            break;
        }
    }
}

std::string Blueprint::name_of(GroupIndex index) const {
    return group(index).name.empty() ? std::to_string(index) : group(index).name;
}

GroupIndex Blueprint::find(std::string_view name) const {
    for (GroupIndex index = 0; index < static_cast<GroupIndex>(size()); ++index) {
        if (name == name_of(index) || name == std::to_string(index)) return index;
    }
    refuse_input("its type has no group of that name");
}

GroupIndex Blueprint::mover_of(GroupIndex index) const {
    while (index != 0 && !group(index).animation) index = group(index).parent;
    return index;
}

GroupIndex Blueprint::swinger_of(GroupIndex index) const {
    while (index != 0 && !group(index).hinge) index = group(index).parent;
    return index;
}

std::vector<GroupIndex> Blueprint::subtree(GroupIndex top) const {
    CRUMPLE_ASSERT(top < size());
    std::vector<GroupIndex> groups{top};
    for (std::size_t at = 0; at < groups.size(); ++at) {
        const std::vector<GroupIndex>& below = nodes_[groups[at]].subgroups;
        groups.insert(groups.end(), below.begin(), below.end());
    }
    std::ranges::sort(groups);
    return groups;
}

MassMoments Blueprint::moments_of(std::span<const GroupIndex> groups) const {
    MassMoments sum;
    for (const GroupIndex index : groups) {
        if (nodes_[index].is_solid()) sum += nodes_[index].moments;
    }
    return sum;
}

MassProperties Blueprint::mass_of(std::span<const GroupIndex> groups) const {
    const bool is_one_piece = groups.size() == 1 && nodes_[groups.front()].is_solid();
    return is_one_piece ? nodes_[groups.front()].mass_alone : properties_of(moments_of(groups));
}

Aabb Blueprint::bounds_of(std::span<const GroupIndex> groups) const {
    std::optional<Aabb> bounds;
    for (const GroupIndex index : groups) {
        const Node& node = nodes_[index];
        if (node.is_solid()) bounds = bounds.value_or(node.bounds).merged(node.bounds);
    }
    return bounds.value_or(Aabb{});
}

void Blueprint::require_fit(const Anchors& anchors) const {
    if (anchors.any()) return;
    if (std::ranges::any_of(type_.groups, [](const Group& def) { return def.animation.has_value(); })) {
        refuse_input("a breakable with an animated group must have an anchor");
    }
    const Length size = largest_component(bounds_of(subtree(0)).size());
    require_within(size, limits::kMinMovingSize, limits::kMaxMovingSize,
                   "a breakable without an anchor must be from 2 cm to 64 m long");
}

}  // namespace crumple::sim
