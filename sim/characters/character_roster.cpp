#include "sim/characters/character_roster.h"

#include "sim/dynamics/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// Without friction, so that what brushes past it is not dragged. Off its feet, it meets nothing.
BodyTraits capsule_traits(const Character& character) {
    return {.motion = Motion::kKinematic,
            .material = {.friction = {}},
            .filter = character.state.is_on_foot() ? character.def.filter : Filter{.layers = 0, .mask = 0},
            .source = Source::kCharacter};
}

}  // namespace

Angle heading_of(const Quat& rotation) {
    const Direction ahead = rotate(rotation, kAxisZ);
    return arc_tangent(ahead.x, ahead.z);
}

void CharacterRoster::add(EntityId entity, const CharacterDef& def, const Placement& start) {
    Character character(def, {.feet = start.pose.position, .heading = heading_of(start.pose.rotation)});
    CharacterState& state = character.state;
    state.own_velocity = state.velocity = start.velocity;
    const BodySpec spec{.shape = character.build.solid(state.posture),
                        .traits = capsule_traits(character),
                        .placement = {{state.feet, rotation_about(kAxisY, state.heading)}, state.velocity},
                        .watched = true};
    const BodyId body = state.body = core.add_body(spec, {.entity = entity, .character = CharacterRecord{}});
    CRUMPLE_ASSERT(!all.contains(body));
    all.emplace(body, std::move(character));
}

void CharacterRoster::restore(const CharacterState& state) {
    const auto record = core.structure().bodies().find(state.body);
    require(record != core.structure().bodies().end() && record->second.character && record->second.part.empty() &&
                record->second.motion == Motion::kKinematic,
            "a character has no body");
    const auto* def = core.find_entity(record->second.entity)->kind.get_if<CharacterDef>();
    require(def != nullptr && !all.contains(state.body), "a character's body is another's");
    validate(state);
    all.try_emplace(state.body, *def, state);
}

Character* CharacterRoster::find(BodyId body) {
    const auto found = all.find(body);
    return found == all.end() ? nullptr : &found->second;
}

bool CharacterRoster::knock_down(Character& character, Speed blow, EntityId by) {
    if (blow <= character.build.knockdown_speed || !ragdolls.can_fall(character.def, character.state)) return false;
    ragdolls.let_fall(character.def, character.state, {});
    publish(character, by);
    return true;
}

void CharacterRoster::ride(Character& character) {
    const Body* chassis = core.dynamics().find(character.state.vehicle);
    if (chassis == nullptr) return stand(character);
    const Aabb& bounds = chassis->shape->bounds();
    character.state.feet = chassis->pose().to_world({bounds.size().x / 5, bounds.low.y, bounds.centre().z});
    character.state.heading = heading_of(chassis->rotation);
    character.state.velocity = chassis->velocity_at(character.state.feet);
}

void CharacterRoster::stand(Character& character) {
    CharacterState& state = character.state;
    if (state.is_on_foot()) return;
    state.posture = state.is_down() ? Posture::kProne : Posture::kStand;
    ragdolls.get_up(state);
    if (const Body* chassis = core.dynamics().find(std::exchange(state.vehicle, BodyId::kNone));
        chassis != nullptr && chassis->traits.source == Source::kVehicle && core.record_of(chassis->id).part.empty()) {
        core.tell_systems({VehicleCommand{Drive{core.entity_of(chassis->id), {.handbrake = true}}}});
    }
    CRUMPLE_ASSERT(state.is_on_foot());
    state.launch(state.velocity);
}

void CharacterRoster::publish(const Character& character, EntityId cause) {
    Dynamics& dynamics = core.dynamics();
    const CharacterState& state = character.state;
    const EntityId entity = core.entity_of(state.body);
    CRUMPLE_ASSERT(core.record_of(state.body).character.has_value());
    const CharacterRecord shown = *core.record_of(state.body).character;
    const bool is_seated = dynamics.find(state.vehicle) != nullptr;
    const Body* ground = dynamics.find(state.ground);
    const bool is_carried =
        state.is_on_foot() && state.footing == Footing::kGrounded && ground != nullptr && !ground->is_static();
    const CharacterRecord present{state.posture, state.footing,
                                  is_seated ? core.entity_of(state.vehicle) : EntityId::kNone, state.is_down(),
                                  is_carried ? state.ground : BodyId::kNone};
    if (present.vehicle != shown.vehicle)
        core.emit(CharacterEvent{BoardingEvent{entity, is_seated ? present.vehicle : shown.vehicle, is_seated}});
    if (present.down != shown.down) core.emit(CharacterEvent{RagdollEvent{entity, present.down, cause}});
    if (present.vehicle != shown.vehicle || present.down != shown.down || present.posture != shown.posture)
        dynamics.reshape(state.body, character.build.solid(state.posture), capsule_traits(character), {});
    if (present != shown) {
        BodyRecord record = core.record_of(state.body);
        record.character = present;
        core.update_record(std::move(record));
    }
    const Body& body = dynamics.body(state.body);
    const Pose pose{state.feet, rotation_about(kAxisY, state.heading)};
    if (body.pose() != pose) dynamics.set_pose(state.body, pose);
    if (body.velocity != state.velocity || body.angular_velocity != AngularVelocity{})
        dynamics.set_velocity(state.body, state.velocity, {});
}

}  // namespace crumple::sim
