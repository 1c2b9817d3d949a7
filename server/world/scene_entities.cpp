#include "server/world/scene_entities.h"

namespace crumple::server {

SceneEntities::SceneEntities(std::vector<sim::EntityRecord> records) {
    for (sim::EntityRecord& record : records) {
        const std::string& name = names_[record.id] = record.def.name;
        records_[name] = std::move(record);
    }
}

const sim::EntityRecord* SceneEntities::find(std::string_view name) const {
    const auto found = records_.find(name);
    return found == records_.end() ? nullptr : &found->second;
}

const sim::EntityRecord* SceneEntities::find(sim::EntityId first_id) const {
    const auto found = names_.find(first_id);
    return found == names_.end() ? nullptr : find(found->second);
}

}  // namespace crumple::server
