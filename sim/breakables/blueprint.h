#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/breakables/breakable_type.h"
#include "sim/breakables/section.h"
#include "sim/collision/mass.h"
#include "sim/collision/shape.h"
#include "sim/math/assert.h"

namespace crumple::sim {

using EdgeIndex = std::uint32_t;

/// The other end of an edge that anchors.
inline constexpr GroupIndex kWorld = 0xffff;
inline constexpr EdgeIndex kNoEdge = 0xffffffff;

/// Something that holds a group to another, or to the world.
struct Edge {
    enum class Kind : std::uint8_t {
        kBond,
        /// A bond with the world, which holds in an instance that is anchored on its side.
        kFooting,
        /// From a group to its parent, or to the world from the root and from an animated group.
        kLink,
        /// Ties a linked group without children to the first of its pieces. It never breaks.
        kWeld,
        /// A bond with another instance, as one of the two sees it. No blueprint has one: see anchorage.h.
        kJunction,
    };

    Kind kind = Kind::kBond;
    GroupIndex a = 0;
    GroupIndex b = kWorld;
    /// Of a bond, footing or junction.
    Area area;
    Tuning cohesion = Tuning::one();
    /// From a to b.
    Direction normal;
    Offset centre;

    GroupIndex other(GroupIndex end) const {
        CRUMPLE_ASSERT(end == a || end == b);
        return end == a ? b : a;
    }
    bool has_area() const { return kind != Kind::kLink && kind != Kind::kWeld; }
};

/// Where a group comes up to one of its type's six sides.
struct Foot {
    GroupIndex group = 0;
    /// What it fixes to the world in an instance that is anchored on that side: its footing, or the root's link.
    EdgeIndex edge = 0;
    int axis = 0;
    bool is_high = false;
    /// The faces that it stands on lie beyond this.
    Length level;
    /// For one that has no such face.
    Offset tip;

    Direction outward() const { return Basis{}[axis] * (is_high ? 1 : -1); }
    bool is_anchored(const Anchors& anchors) const { return anchors.on(axis, is_high); }
};

/// A group as it collides and weighs.
struct Node {
    std::vector<SharedConvex> shapes;
    /// Those of a bonded piece, a little smaller. Empty for any other group.
    std::vector<SharedConvex> chipped_shapes;
    /// Empty if damage does not change them.
    std::vector<SharedConvex> damaged_shapes;
    MassMoments moments;
    /// Worked out ahead, since a blast frees hundreds of single pieces in one tick.
    MassProperties mass_alone;
    /// Around its shapes, or around those below it if it has none.
    Aabb bounds;
    std::vector<EdgeIndex> edges;
    EdgeIndex link = kNoEdge;
    std::vector<GroupIndex> subgroups;
    /// No link comes between it and the root, so it is bonded to the other instances that it touches.
    bool is_bondable = true;

    bool is_solid() const { return !shapes.empty(); }
};

/// The immutable form of a type, which all of its instances share: a graph with a node for each group.
class Blueprint {
public:
    /// Throws InputError, which says why, for a type that is malformed or outside the limits.
    explicit Blueprint(BreakableType type);

    const BreakableType& type() const { return type_; }
    const Group& group(GroupIndex index) const {
        CRUMPLE_ASSERT(index < type_.groups.size());
        return type_.groups[index];
    }
    const Node& node(GroupIndex index) const {
        CRUMPLE_ASSERT(index < nodes_.size());
        return nodes_[index];
    }
    std::size_t size() const { return nodes_.size(); }
    std::span<const Edge> edges() const { return edges_; }
    /// The shape of an edge that has an area. Its normal is from `a` to `b`.
    const Section& section(EdgeIndex index) const {
        CRUMPLE_ASSERT(index < sections_.size());
        return sections_[index];
    }
    std::span<const Foot> feet() const { return feet_; }
    const Aabb& bounds() const { return bounds_; }
    /// The link by which the root hangs on the world in place of any footings, or kNoEdge.
    EdgeIndex root_link() const { return nodes_[0].link; }
    /// Whether any edge has an area.
    bool has_bonds() const { return !type_.bonds.empty() || root_link() == kNoEdge; }

    /// Its name, or else its index.
    std::string name_of(GroupIndex index) const;
    /// By either. Throws InputError if there is none.
    GroupIndex find(std::string_view name) const;
    /// The animated group that this one is or is below, or 0.
    GroupIndex mover_of(GroupIndex index) const;
    /// The nearest hinged group that this one is or is below, or 0.
    GroupIndex swinger_of(GroupIndex index) const;
    /// The groups that have a hinge, in order.
    std::span<const GroupIndex> hinged() const { return hinged_; }
    /// The group and all below it, in order.
    std::vector<GroupIndex> subtree(GroupIndex top) const;
    /// Of groups among which is a solid one.
    MassMoments moments_of(std::span<const GroupIndex> groups) const;
    MassProperties mass_of(std::span<const GroupIndex> groups) const;
    Aabb bounds_of(std::span<const GroupIndex> groups) const;

    /// Throws InputError unless an instance can be anchored so.
    void require_fit(const Anchors& anchors) const;

private:
    void build_node(GroupIndex index);
    void add_edge(const Edge& edge, const Section& section = {});
    void add_bond(const Bond& bond);
    void add_feet(int axis, bool high);
    void add_links();
    void widen_slivers();
    Tuning cohesion_between(GroupIndex a, GroupIndex b) const;

    BreakableType type_;
    std::vector<Node> nodes_;
    std::vector<Edge> edges_;
    std::vector<Section> sections_;
    std::vector<Foot> feet_;
    Aabb bounds_;
    std::vector<GroupIndex> hinged_;
};

}  // namespace crumple::sim
