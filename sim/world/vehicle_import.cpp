// How vehicles and dents cross into a PartialWorld.
#include <algorithm>

#include "sim/world/actor_state.h"
#include "sim/world/vehicle_system.h"

namespace crumple::sim {

void VehicleSystem::export_actor(BodyId body, ActorState& actor) const {
    const auto found = vehicles_.find(body);
    if (found == vehicles_.end()) return;
    VehicleState& state = actor.vehicle.emplace(found->second.state);
    state.body = BodyId::kNone;
    std::ranges::fill(state.locks, AngularImpulse{});
    for (WheelState& wheel : state.wheels) {
        wheel.pose = {};
        wheel.ground = BodyId::kNone;
        // A tyre's grip follows its last load. The other impulses only start the solver off.
        wheel.impulses = {.normal = wheel.impulses.normal};
    }
}

void VehicleSystem::import_actor(BodyId body, const ActorState& actor) {
    Vehicle* vehicle = find(body);
    if (vehicle == nullptr || !actor.vehicle) return;
    VehicleState state = *actor.vehicle;
    validate(state, vehicle->build->type);
    state.body = body;
    for (std::size_t index = 0; index < state.wheels.size(); ++index) {
        state.wheels[index].pose = vehicle->state.wheels[index].pose;
        state.wheels[index].ground = vehicle->state.wheels[index].ground;
    }
    vehicle->state = std::move(state);
    rehash(*vehicle);
}

void DentSystem::export_record(BodyRecord& record) const {
    const auto found = entries_.find(record.id);
    if (found == entries_.end() || !found->second.dents.state.record_is_due) return;
    record.dents = record_dents(found->second.dents.state.lattice, found->second.dents.profile(), 0);
}

void DentSystem::import_records(EntityId entity, std::span<const BodyRecord> records) {
    Entry* entry = find(world_.main_body(entity));
    const auto record = std::ranges::find(records, std::string{}, &BodyRecord::part);
    if (entry == nullptr || record == records.end() || !record->dents) return;
    Dentable& dents = entry->dents;
    DentState state = dents.state;
    if (Lattice lattice = record->dents->lattice(); lattice.is_dented()) state.lattice = std::move(lattice);
    state.torn = state.released = record->dents->missing;
    state.lost_wheels = record->dents->lost_wheels;
    if (dents.profile().switches.collision) {
        state.built.lattice = state.lattice;
        const std::vector<BodyPart>& parts = dents.profile().parts;
        for (std::size_t index = 0; index < parts.size(); ++index) {
            if (parts[index].kind != PartKind::kWindow) state.built.cut_out |= state.torn & PartSet{1} << index;
        }
    }
    dents.restore(state);
    world_.dynamics().set_shape(state.body, dents.shape());
    rehash(*entry);
}

}  // namespace crumple::sim
