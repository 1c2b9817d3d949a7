#pragma once

#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "sim/breakables/break_queue.h"
#include "sim/breakables/breakable_catalogue.h"
#include "sim/breakables/breakable_pool.h"
#include "sim/breakables/hold.h"
#include "sim/breakables/pane_shards.h"
#include "sim/core/world_core.h"
#include "sim/joints/joint_set.h"

namespace crumple::sim {

/// An instance has no state of its own until it is disturbed: this is read from its entity's definition.
struct Instance {
    EntityId entity;
    const BreakableKind& kind;
    Anchors anchors;
    BreakableFlags flags;
    /// Set if it awaited its type.
    std::optional<AssetId> awaited;

    const Blueprint& blueprint() const { return kind.blueprint; }
    bool can_break() const { return !flags.no_activation && !flags.no_breaking; }
    bool takes_damage() const { return !flags.no_activation && !flags.no_damage; }
};

/// A body of an instance. It lasts until the body's record changes.
struct Carrier : Instance {
    BodyId body;
    const PiecesRecord& record;

    bool carries(GroupIndex group) const { return std::ranges::binary_search(record.pieces, group); }
    /// Whether a group has broken off, and only the cap keeps it in this body.
    bool holds_back(GroupIndex group) const { return std::ranges::binary_search(record.waiting, group); }
    /// The groups that it carries and does not hold back.
    std::vector<GroupIndex> attached_groups() const;
    bool is_attached(GroupIndex group) const { return carries(group) && !holds_back(group); }
};

/// A static body as it was before it changed or went.
struct LostSupport {
    EntityId entity;
    SharedShape shape;
    Pose pose;
};

/// What has happened to structures in this step, and is yet to be followed up. Nothing is left at its end.
struct StructureChanges {
    /// Instances that are new, mended or moved, and have yet to find what they touch.
    std::set<EntityId> unbuilt;
    std::vector<LostSupport> lost_supports;
    /// Those that may have lost their way to the ground.
    std::set<EntityId> undermined;
    /// Those that may carry more than they did.
    std::set<EntityId> strained;
    /// Those that have lost or gained a path for their load, which cannot wait for a check.
    std::set<EntityId> altered;
    /// Those whose anchorages have changed under any check that has begun.
    std::set<EntityId> reanchored;
    /// Those that have let a part go.
    std::set<EntityId> split;
};

/// Whether an anchored side can stand on it.
bool can_support(const Body& body);

/// The state of a world's breakables, and the bodies that follow from it.
class BreakableStore {
public:
    BreakableStore(WorldCore& world, JointSet& joint_set);

    WorldCore& core;
    JointSet& joints;
    BreakableCatalogue catalogue;
    WreckPool pool;
    /// Bodies made in this step that are under the debris size. They leave at its end, once they have been pushed.
    std::vector<BodyId> debris;
    /// The kinematic bodies of animated groups.
    std::set<BodyId> driven;
    Anchorages anchorages;
    StructureChanges changes;
    BreakQueue queue;
    mutable PaneShards shards;

    /// Null for an entity that is not a breakable.
    const BreakableDef* def_of(EntityId entity) const;
    /// Nothing for other entities and bodies, nor while an instance awaits its type.
    std::optional<Instance> instance(EntityId entity) const;
    std::optional<Carrier> carrier(BodyId body) const;
    /// The body that carries a group, or BodyId::kNone.
    BodyId body_with(EntityId entity, GroupIndex group) const;
    /// The same for each of an instance's groups.
    std::vector<BodyId> hosts_of(const Instance& instance) const;
    /// The main body of an anchored instance, while any of it stands.
    std::optional<Carrier> standing(EntityId entity) const;
    /// Whether they are one instance, or were built as parts of one structure.
    bool are_one_structure(EntityId a, EntityId b) const;
    /// Of all that it was built with.
    Mass structure_mass_of(const Instance& instance) const;

    SupportGraph graph_of(const Carrier& carrier) const;
    /// Returns whether that broke it.
    bool wear_junction(const JunctionSide& side, Number share);
    /// Takes away an instance's junctions.
    void unjoin(EntityId entity);
    /// Call just before a body changes its shape, motion or place, or goes.
    void note_lost_support(BodyId id);
    /// Breaks the junctions of all that the body carried but these groups, which are in order.
    void drop_junctions(BodyId body, std::span<const GroupIndex> groups_left);
    /// Lets an instance that is mended or moved find anew what it touches.
    void reanchor(EntityId entity);
    /// weakest_hold()'s impulse for a body, remembered until the body or the tuning changes. There must be few pushes
    /// that differ, so round the direction.
    Impulse limit_of(const Carrier& carrier, const Push& push);
    void forget_limits();
    void forget_limits(BodyId body);

    bool can_disturb(EntityId entity) const { return !pool.is_full() || pool.find(entity) != nullptr; }
    /// Gives the instance heavy state if it has none. Only what cannot wait does so without asking can_disturb().
    Wreck& disturb(const Instance& instance);
    /// The heavy state that the instance's records imply: nothing is worn, and what is apart is broken.
    Wreck implied_wreck(const Instance& instance) const;

    /// Emits the effect of the first of these groups that names one.
    void emit_effect(const Instance& instance, std::span<const GroupIndex> groups, std::string GroupEffects::* trigger,
                     const WorldPoint& point);

    /// From the box around the entity's bodies to the nearest player, or to any that is within `near_enough`. Nothing
    /// if there is none.
    std::optional<Length> distance_to_players(EntityId entity, Length near_enough = {}) const;
    Detail detail_wanted(EntityId entity) const;

    /// Gives an entity the bodies of an untouched instance, or an empty one while it awaits its type. It keeps `main`
    /// if that is not BodyId::kNone.
    void build_whole(EntityId entity, const Placement& placement, BodyId main);
    /// A part is named after its first group.
    BodyId add_part(const Instance& instance, PiecesRecord record, Motion motion, const Placement& placement);
    void update_body(const Instance& instance, BodyId body, PiecesRecord record, Motion motion, bool is_main);
    /// An entity's last body leaves an empty one, so that it can still be repaired.
    void remove_body(BodyId body);
    SharedShape shape_of(BodyId body) const;

private:
    struct Limit {
        /// The flag is for a push that lasts.
        std::tuple<GroupIndex, Direction, bool, Detail> push;
        Impulse impulse;
    };

    std::optional<Instance> instance(EntityId entity, const BreakableDef* def) const;
    BodyId body_of_player(std::size_t index) const;
    SharedShape shape_of(const Instance& instance, const PiecesRecord& record, Motion motion) const;
    SharedShape uncracked_shape_of(const Instance& instance, const PiecesRecord& record, Motion motion) const;
    BodySpec spec_of(const Instance& instance, const PiecesRecord& record, Motion motion) const;
    BodySpec empty_spec() const;
    void add_empty_body(EntityId entity, const Pose& pose);

    SharedShape empty_shape_;
    /// Each body's are in order of push.
    IdMap<BodyId, std::vector<Limit>> limits_;
    std::size_t limit_count_ = 0;
    /// The main body that each player had when it was last asked for.
    mutable std::vector<BodyId> player_bodies_;
};

}  // namespace crumple::sim
