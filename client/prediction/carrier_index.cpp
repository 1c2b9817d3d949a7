#include "client/prediction/carrier_index.h"

#include <algorithm>

#include "sim/breakables/breakable_type.h"

namespace crumple::client {

void CarrierIndex::follow(const sim::StructureDelta& delta) {
    for (const sim::BodyRecord& record : delta.bodies) {
        if (record.part.empty()) entities_[record.entity].main = record.id;
        if (!record.pieces) continue;
        std::vector<sim::BodyId>& by_group = entities_[record.entity].by_group;
        for (const sim::GroupIndex group : record.pieces->pieces) {
            if (group >= sim::limits::kGroups) continue;
            if (group >= by_group.size()) by_group.resize(group + 1U, sim::BodyId::kNone);
            by_group[group] = record.id;
        }
    }
    for (const sim::EntityId entity : delta.removed_entities) entities_.erase(entity);
}

sim::BodyId CarrierIndex::find(sim::EntityId entity, sim::GroupIndex group, const sim::Structure& structure) const {
    const auto known = entities_.find(entity);
    if (known == entities_.end()) return sim::BodyId::kNone;
    const auto carries = [&](sim::BodyId id) {
        const auto record = structure.bodies().find(id);
        return record != structure.bodies().end() &&
               (!record->second.pieces || std::ranges::binary_search(record->second.pieces->pieces, group));
    };
    const auto& [main, by_group] = known->second;
    if (group < by_group.size() && carries(by_group[group])) return by_group[group];
    return carries(main) ? main : sim::BodyId::kNone;
}

}  // namespace crumple::client
