// What an anchored instance has beyond its blueprint: the footings that miss the ground, and its junctions with other
// instances. An instance numbers its junctions as edges, after those of its blueprint.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/breakables/blueprint.h"
#include "sim/breakables/breakable_state.h"
#include "sim/math/id_map.h"

namespace crumple::sim {

class BreakableKind;

/// A junction, as one of its two instances sees it.
struct JunctionSide {
    /// Its end `b` is kWorld.
    Edge edge;
    std::shared_ptr<Junction> junction;
    bool is_first = false;
    const BreakableKind* other_kind = nullptr;

    const JunctionEnd& own() const { return junction->ends[is_first ? 0 : 1]; }
    const JunctionEnd& other() const { return junction->ends[is_first ? 1 : 0]; }
    bool holds() const { return junction->wear != kBroken; }
};

struct Anchorage {
    AnchorageState state;
    /// In order of group. A junction that breaks stays, so that no edge changes its number.
    std::vector<JunctionSide> sides;
    /// For each group that has a junction, that with its other edges. It is empty if the root has a link, since hits
    /// and blasts then meet the link alone.
    std::vector<std::vector<EdgeIndex>> edges;

    /// Null for an edge that is wholly on the ground.
    const PartialFooting* footing(EdgeIndex edge) const;
    std::span<const JunctionSide> sides_of(GroupIndex group) const;
};

/// The anchorages of a world. Its hash costs only as much as what has changed.
class Anchorages {
public:
    /// Null for an instance that needs none. It lasts until the next change but one of wear or stretch.
    const Anchorage* find(EntityId entity) const { return anchorages_.find(entity); }
    /// A copy, to change and put back.
    AnchorageState state_of(EntityId entity) const;
    void put(AnchorageState state);

    /// Call number() for both of its instances before either is used.
    void add(const Junction& junction, const BreakableKind& first, const BreakableKind& second);
    void number(EntityId entity, const Blueprint& blueprint);
    /// Takes away an instance's junctions. Returns the other instances that had any, for each of which to call
    /// number().
    std::vector<EntityId> unjoin(EntityId entity);
    void change(const JunctionSide& side, Wear wear, Tuning stretch);

    std::uint64_t hash() const { return hash_; }
    void check_invariants() const;
    void save(BreakablesState& state) const;

private:
    Anchorage& open(EntityId entity);
    void close_if_empty(EntityId entity);

    IdMap<EntityId, Anchorage> anchorages_;
    std::uint64_t hash_ = 0;
};

}  // namespace crumple::sim
