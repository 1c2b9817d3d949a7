#pragma once

#include <map>
#include <vector>

#include "sim/breakables/breakable_store.h"

namespace crumple::sim {

/// Anchors the instances that are new, mended or moved: it finds their junctions and footings, and solves them as they
/// were built, for their reserves.
class StructureBuilder {
public:
    explicit StructureBuilder(BreakableStore& store) : store_(store) {}

    void build_all();

private:
    std::set<EntityId> join(const std::set<EntityId>& entities);
    void stand(const std::set<EntityId>& entities);
    void name_structures(const std::set<EntityId>& entities);
    void grant_reserves(std::span<const Carrier> members);

    BreakableStore& store_;
    /// Of instances that stand alone, by their type and a hash of how they stand. A level has many that are alike.
    std::map<std::pair<AssetId, std::uint64_t>, std::vector<Tuning>> known_reserves_;
};

}  // namespace crumple::sim
