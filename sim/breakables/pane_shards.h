#pragma once

#include <map>

#include "sim/breakables/blueprint.h"

namespace crumple::sim {

/// Puts the shards that are left of cracked panes in the place of those panes. It follows from the records alone, and
/// remembers each pane's hulls only because a building's shape is made again at every break.
class PaneShards {
public:
    /// `shape` is that of the record's groups. Null if nothing at all is left.
    SharedShape with_holes(SharedShape shape, EntityId entity, const BreakableDef& def, const Blueprint& blueprint,
                           const PiecesRecord& record);
    void forget(EntityId entity) { known_.erase(entity); }

private:
    struct Known {
        std::vector<PaneHit> hits;
        /// Nothing for a group that keeps its own shape.
        std::optional<std::vector<SharedConvex>> shards;
    };

    std::map<EntityId, std::map<GroupIndex, Known>> known_;
};

}  // namespace crumple::sim
