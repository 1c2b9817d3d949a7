#pragma once

#include "sim/breakables/breakable_store.h"
#include "sim/breakables/radial.h"
#include "sim/breakables/support_graph.h"

namespace crumple::sim {

/// Changes to one body of a breakable, which commit() carries out together. It disturbs the instance only if something
/// does change, and does nothing if the pool has no room for that. The instance's flags are respected here.
class BreakableEdit {
public:
    BreakableEdit(BreakableStore& store, const Carrier& carrier, Cause cause);

    /// With the changes so far.
    SupportGraph graph() const;

    /// Lets the changes take an entry even if the pool is full, for a cause that will not come again.
    void overfill_pool() { may_overfill_ = true; }

    void wear(std::span<const EdgeDamage> damage);
    /// Breaks these edges, and lets cracks run from the hit. `excess` is the hit's impulse over what they held.
    void give_way(std::span<const EdgeIndex> edges, GroupIndex struck, const Offset& point, Number excess);
    /// Breaks what cannot hold a hit, and wears what can. Returns the impulse that the body held.
    Impulse strike(const Push& push, const Offset& point, Impulse impulse);
    /// For a bullet that is too weak for strike() to wear a bonded piece: it wears that piece's own bonds by its share
    /// of their strength, and the piece crumbles to debris with the last of them. Returns false, and does nothing, for
    /// any other hit.
    bool chip(const Push& push, Impulse impulse);
    /// Wears these edges and damages these groups, even if the pool is full.
    void blast(const Explode& explode, const Falloff& falloff, std::span<const EdgeDamage> worn,
               std::span<const GroupIndex> exposed, ImpulsePerArea impulse);
    /// Takes health from a group, if it has any.
    void damage(GroupIndex group, Number amount, const PaneHit& hit);
    /// The same for an impulse in this tick, unless that is under the group's least force.
    void damage(GroupIndex group, Impulse impulse, const PaneHit& hit);
    /// Gives a group its damaged shape and look, and cracks it if it is glass.
    void mark_damaged(GroupIndex group, const PaneHit& hit);
    void remove(GroupIndex group);
    /// Lets go of those of these groups that it has, and of all record of them, for another body to restore.
    void give_up(std::span<const GroupIndex> groups);
    /// Takes back groups that no other body carries, as new, with their edges to this body and to the world.
    void restore(std::span<const GroupIndex> groups);
    /// Breaks what holds these groups, which are in order, to all else. A hinge breaks with its latch.
    void break_off(std::span<const GroupIndex> groups);
    /// Takes over all that another body carries, and mends the latch of this hinged group between the two.
    void latch(GroupIndex group, const PiecesRecord& other);
    /// Lets go of what nothing holds any more, and of the waiting parts that the queue no longer has.
    void split_again();

    /// Splits the body, and emits the events. Returns whether any body changed. The edit is spent.
    bool commit();

private:
    bool disturb();
    /// Once it is disturbed. Returns whether an edge broke.
    bool apply(std::span<const EdgeDamage> damage);
    void crack_pane(GroupIndex group, const PaneHit& hit);
    Parts split_to_size();
    void open_loose_panes(Parts& parts);
    void hold_back(Parts& parts, std::vector<GroupIndex>& kept, Motion motion);
    PiecesRecord take_record(std::vector<GroupIndex> groups, bool is_leaving, bool has_broken_off);
    /// Those whose latch has broken in this edit, and whose hinge has not.
    std::vector<GroupIndex> unlatched() const;
    void release(std::vector<GroupIndex> groups, const BodyBasics& from, const Pose& pose, bool swings);
    void report_break(std::span<const GroupIndex> groups, BodyId body, const Pose& pose);
    void keep(std::vector<GroupIndex> groups, Motion motion, bool is_main);
    void release_orphaned_movers();

    BreakableStore& store_;
    Instance instance_;
    BodyId body_;
    Cause cause_;
    PiecesRecord record_;
    const Clusters* clusters_;
    Wreck* wreck_ = nullptr;
    bool is_apart_ = false;
    bool may_overfill_ = false;
    std::optional<Explode> blast_;
    /// Hinged groups that are not to swing once their latch is broken.
    std::vector<GroupIndex> unhinged_;
};

/// "vehicle", "explosion" and so on.
Cause cause_of(Source source, EntityId by);

}  // namespace crumple::sim
