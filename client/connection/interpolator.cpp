#include "client/connection/interpolator.h"

#include <algorithm>
#include <utility>

#include "client/math/from_fixed.h"
#include "client/scene/shown_scene.h"
#include "sim/math/limits.h"

namespace crumple::client {
namespace {

/// A break waits this long for its pieces' first motion, so that they appear as the wall opens.
constexpr double kMaxHoldSeconds = 0.3;

/// A sample's rounding would tilt a wide level by centimetres at its edge. One that has not moved has its exact pose.
void undo_rounding(Body& body, const sim::Pose& placed) {
    const std::array position = protocol::real(placed.position);
    const std::array rotation = floats(placed.rotation);
    const float sign = dot(to_rotation(rotation), to_rotation(body.rotation)) < 0 ? -1 : 1;
    if (std::ranges::equal(position, body.position, [](double a, double b) { return std::abs(a - b) < 0.001; }) &&
        std::ranges::equal(rotation, body.rotation,
                           [sign](float a, float b) { return std::abs(a - sign * b) < 0.0005F; })) {
        body.position = position;
        body.rotation = rotation;
    }
}

}  // namespace

Interpolator::Interpolator(Presentation& presentation)
    : presentation_(presentation), scene_(presentation.scene()), rules_(scene_.settings()), riders_(scene_) {
    scene_.clear_records();
}

void Interpolator::add(protocol::StructureChange change) {
    for (const sim::BodyRecord& record : change.delta.bodies) {
        tracked_.open(record.id).track.move_pivot(change.tick, record.pivot);
    }
    for (const sim::BodyId id : change.delta.removed_bodies) {
        tracked_.open(id).removed = true;
    }
    newest_change_ = change.tick;
    waiting_.push_back(std::move(change));
}

void Interpolator::add(protocol::MotionFrame frame) {
    for (protocol::MotionSample& sample : frame.samples) {
        // No world has such a body, and predicted pieces use those ids.
        if (slot_of(sample.body) >= sim::limits::kBodies) {
            continue;
        }
        // A sample may overtake its body's record. One of an unknown body that does not is of a body that has gone.
        if (frame.tick > newest_change_ || tracked_.contains(sample.body)) {
            BodyTrack& track = activate(sample.body).track;
            track.add(std::move(sample));
        }
    }
}

void Interpolator::show(double tick, const std::function<void()>& adjust,
                        const std::function<void(protocol::Debris&)>& adjust_debris) {
    while (!waiting_.empty()) {
        const double overdue = (tick - static_cast<double>(waiting_.front().tick)) / rules_.tick_rate();
        if (overdue < 0 || (overdue < kMaxHoldSeconds && !has_motion_for(waiting_.front().delta))) {
            break;
        }
        if (adjust_debris) {
            std::ranges::for_each(waiting_.front().debris, adjust_debris);
        }
        presentation_.add_debris(waiting_.front().debris);
        apply(std::move(waiting_.front().delta));
        waiting_.pop_front();
    }
    std::erase_if(active_, [&](Tracked* tracked) {
        tracked->is_active = show_body(*tracked, tick);
        return !tracked->is_active;
    });
    riders_.measure_loads(std::bind_front(&Interpolator::borrow, this));
    if (adjust) {
        adjust();
    }
    riders_.place();
    presentation_.show(tick);
}

Body* Interpolator::borrow(sim::BodyId id) {
    const Tracked* tracked = tracked_.find(id);
    if (tracked == nullptr || !tracked->visible) {
        return nullptr;
    }
    activate(id);
    return &scene_.move(id);
}

void Interpolator::foresee(sim::BodyId id, const std::optional<sim::CharacterState>& state) {
    const Tracked* tracked = tracked_.find(id);
    if (tracked == nullptr || !tracked->visible || !tracked->character) {
        return;
    }
    sim::CharacterRecord character = *tracked->character;
    if (state && !character.down && character.vehicle == sim::EntityId::kNone) {
        character.posture = state->posture;
        character.footing = state->footing;
        character.mantling = state->ledge.has_value();
    }
    if (const sim::BodyRecord& shown = *scene_.find(id)->record; *shown.character != character) {
        sim::BodyRecord record = shown;
        record.character = character;
        scene_.put(record);
    }
}

bool Interpolator::has_motion_for(const sim::StructureDelta& delta) const {
    return std::ranges::all_of(delta.bodies, [this](const sim::BodyRecord& record) {
        const Tracked* tracked = tracked_.find(record.id);
        return tracked == nullptr || tracked->removed || !tracked->track.empty();
    });
}

void Interpolator::apply(sim::StructureDelta delta) {
    for (const sim::EntityRecord& record : delta.entities) {
        scene_.put(record);
    }
    for (sim::BodyRecord& record : delta.bodies) {
        Tracked& tracked = activate(record.id);
        tracked.unshown_record = std::move(record);
    }
    for (const sim::DataRecord& item : delta.data) {
        scene_.put(item);
    }
    for (const sim::JointRecord& record : delta.joints) {
        scene_.put(record);
    }
    if (delta.gravity) {
        scene_.set_gravity(*delta.gravity);
    }
    if (!delta.removed_bodies.empty()) {
        for (const sim::BodyId id : delta.removed_bodies) tracked_.open(id).is_active = false;
        std::erase_if(active_, [](const Tracked* tracked) { return !tracked->is_active; });
    }
    for (const sim::BodyId id : delta.removed_bodies) {
        tracked_.erase(id);
        scene_.erase(id);
    }
    for (const sim::EntityId id : delta.removed_entities) {
        scene_.erase(id);
        scene_.forget_look(id);
    }
}

Interpolator::Tracked& Interpolator::activate(sim::BodyId id) {
    Tracked& tracked = tracked_.open(id);
    tracked.id = id;
    if (!std::exchange(tracked.is_active, true)) active_.push_back(&tracked);
    return tracked;
}

bool Interpolator::show_body(Tracked& tracked, double tick) {
    if (tracked.track.empty() || (!tracked.visible && !tracked.unshown_record)) {
        return false;
    }
    if (auto record = std::exchange(tracked.unshown_record, std::nullopt)) {
        tracked.track.show_pivot(record->pivot);
        tracked.visible = true;
        tracked.character = record->character;
        tracked.track.set_walker(record->character && record->character->vehicle == sim::EntityId::kNone);
        riders_.note(*record);
        scene_.put(*record);
    }
    Body& body = scene_.move(tracked.id);
    body.predicted = false;
    const bool may_move = tracked.track.show(rules_, tick, body);
    if (const auto& entities = scene_.structure().entities(); body.is_static && body.part.empty()) {
        if (const auto entity = entities.find(sim::EntityId{body.entity}); entity != entities.end()) {
            undo_rounding(body, entity->second.def.placement.pose);
        }
    }
    return may_move;
}

}  // namespace crumple::client
