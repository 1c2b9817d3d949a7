#include "protocol/assets/entity_looks.h"

namespace crumple::protocol {

void EntityLooks::add(const LookSet& looks) {
    for (const LookBinding& binding : looks.bindings) {
        if (const auto* entity = std::get_if<sim::EntityId>(&binding.subject)) bindings_.emplace(*entity, binding);
    }
}

LookSet EntityLooks::follow(std::span<const sim::Command> commands, const sim::StructureDelta& changes) {
    LookSet looks;
    // Both lists are in the order of spawning, but a command may have been refused.
    auto spawned = changes.entities.begin();
    for (const sim::Command& command : commands) {
        const auto* spawn = std::get_if<sim::Spawn>(&command.action);
        if (spawn == nullptr || spawned == changes.entities.end() || spawned->def != spawn->entity) continue;
        const auto like = bindings_.find(spawn->like);
        LookBinding binding = like != bindings_.end() ? like->second : LookBinding{};
        const sim::EntityId entity = spawned++->id;
        binding.subject = entity;
        if (spawn->colour) binding.colour = spawn->colour;
        if ((binding.look || binding.colour) && bindings_.emplace(entity, binding).second)
            looks.bindings.push_back(binding);
    }
    return looks;
}

}  // namespace crumple::protocol
