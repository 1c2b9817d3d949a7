#include "server/sessions/scene_entities.h"

#include <set>

namespace crumple::server {

std::vector<sim::EntityRecord> SceneEntities::of(const sim::Structure& structure, std::span<const sim::EntityId> seats,
                                                 bool has_rules) {
    const std::set<sim::EntityId> seat_ids(seats.begin(), seats.end());
    std::vector<sim::EntityRecord> records;
    for (const auto& [id, record] : structure.entities()) {
        const auto* body = record.def.kind.get_if<sim::BodyDef>();
        const bool is_scenery = body != nullptr && body->traits.motion == sim::Motion::kStatic;
        if (seat_ids.contains(id) || (has_rules && !is_scenery)) records.push_back(record);
    }
    return records;
}

SceneEntities::SceneEntities(std::vector<sim::EntityRecord> records, const protocol::LookSet& looks) {
    std::set<sim::EntityId> ids;
    for (sim::EntityRecord& record : records) {
        ids.insert(record.id);
        sim::EntityRecord& kept = records_[record.def.name];
        kept = std::move(record);
    }
    for (const protocol::LookBinding& binding : looks.bindings) {
        const auto* entity = std::get_if<sim::EntityId>(&binding.subject);
        if (entity != nullptr && ids.contains(*entity)) bindings_.emplace(*entity, binding);
    }
}

const sim::EntityDef* SceneEntities::find(std::string_view name) const {
    const auto found = records_.find(name);
    return found == records_.end() ? nullptr : &found->second.def;
}

protocol::LookSet SceneEntities::looks_of(const sim::StructureDelta& changes) const {
    protocol::LookSet looks;
    for (const sim::EntityRecord& spawned : changes.entities) {
        const auto old = records_.find(spawned.def.name);
        if (old == records_.end() || !(old->second.def.kind == spawned.def.kind)) continue;
        if (const auto binding = bindings_.find(old->second.id); binding != bindings_.end()) {
            looks.bindings.push_back({spawned.id, binding->second.look, binding->second.colour});
        }
    }
    return looks;
}

}  // namespace crumple::server
