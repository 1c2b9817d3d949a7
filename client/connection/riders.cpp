#include "client/connection/riders.h"

#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"
#include "sim/vehicles/vehicle_type.h"

namespace crumple::client {

void Riders::note(const sim::BodyRecord& record) {
    if (!record.character) return;
    if (record.character->vehicle != sim::EntityId::kNone || record.character->load != sim::BodyId::kNone) {
        riders_.insert(record.id);
    } else {
        riders_.erase(record.id);
    }
}

void Riders::measure_loads(const BorrowBody& borrow) {
    std::erase_if(riders_,
                  [&](sim::BodyId id) { return scene_.find(id) == nullptr || !scene_.find(id)->record->character; });
    loads_.clear();
    for (const sim::BodyId id : riders_) {
        const sim::BodyId load_id = scene_.find(id)->record->character->load;
        const Body* load = borrow(load_id);
        const Body* carrier = load != nullptr ? borrow(id) : nullptr;
        if (carrier == nullptr) continue;
        const Frame frame = frame_of(*carrier);
        loads_.push_back(
            {load_id, id, frame.to_local(load->position), conjugate(frame.rotation) * to_rotation(load->rotation)});
    }
}

void Riders::place() {
    for (const sim::BodyId id : riders_) seat(id, *scene_.find(id)->record->character);
    for (const Load& load : loads_) {
        const Body& carrier = *scene_.find_body(load.carrier);
        const Frame frame = frame_of(carrier).nested(load.position, load.rotation);
        Body& body = scene_.move(load.body);
        body.position = frame.position;
        body.rotation = to_array(frame.rotation);
        body.predicted = carrier.predicted;
    }
}

void Riders::seat(sim::BodyId capsule, const sim::CharacterRecord& record) {
    const sim::EntityDef* def = scene_.def_of(record.vehicle);
    const auto* vehicle = def != nullptr ? def->kind.get_if<sim::VehicleDef>() : nullptr;
    const sim::Asset* asset = vehicle != nullptr ? scene_.find(vehicle->type) : nullptr;
    const auto* type = asset != nullptr ? asset->content.get_if<sim::VehicleType>() : nullptr;
    if (type == nullptr || record.place >= type->places.size()) return;
    for (const sim::BodyId id : scene_.bodies_of(record.vehicle)) {
        const Body& chassis = *scene_.find_body(id);
        if (!chassis.part.empty()) continue;
        const Place position = frame_of(chassis).to_world(vec3_of(type->places[record.place]));
        const Body& shown = *scene_.find_body(capsule);
        if (shown.position == position && shown.rotation == chassis.rotation && shown.predicted == chassis.predicted)
            return;
        Body& body = scene_.move(capsule);
        body.position = position;
        body.rotation = chassis.rotation;
        body.velocity = chassis.velocity;
        body.predicted = chassis.predicted;
    }
}

}  // namespace crumple::client
