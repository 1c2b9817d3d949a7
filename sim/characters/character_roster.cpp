#include "sim/characters/character_roster.h"

#include <algorithm>

#include "sim/characters/loads.h"
#include "sim/characters/places.h"
#include "sim/dynamics/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// Without friction, so that what brushes past it is not dragged. Seated, only sensors meet it, and down, nothing does.
BodyTraits capsule_traits(const Character& character) {
    const bool is_seated = character.state.vehicle != BodyId::kNone;
    return {.motion = Motion::kKinematic,
            .material = {.friction = {}},
            .filter = character.state.is_down() ? Filter{.layers = 0, .mask = 0} : character.def.filter,
            .sensor = is_seated,
            .source = Source::kCharacter,
            .ghost = is_seated};
}

Velocity stick_velocity(const PlayCharacter& play, const CharacterType& type) {
    const Polar<Tuning> stick = polar(Vec3<Tuning>{play.x, {}, play.z});
    const Speed standing = play.sprint ? std::max(type.sprint_speed, type.run_speed) : type.run_speed;
    const Speed full =
        play.posture == Posture::kStand ? standing : type.run_speed / (play.posture == Posture::kCrouch ? 2 : 5);
    return along(stick.direction, full * std::min(stick.length, Tuning::one()));
}

}  // namespace

Angle heading_of(const Quat& rotation) {
    const Direction ahead = rotate(rotation, kAxisZ);
    return arc_tangent(ahead.x, ahead.z);
}

void CharacterRoster::add(EntityId entity, const CharacterDef& def, const Placement& start) {
    Character character(def, {.feet = start.pose.position, .heading = heading_of(start.pose.rotation)});
    CharacterState& state = character.state;
    state.own_velocity = state.stride = state.velocity = start.velocity;
    const BodySpec spec{.shape = character.build.solid(state.posture),
                        .traits = capsule_traits(character),
                        .placement = {{state.feet, rotation_about(kAxisY, state.heading)}, state.velocity},
                        .watched = true};
    const BodyId body = state.body = core.add_body(spec, {.entity = entity, .character = CharacterRecord{}});
    CRUMPLE_ASSERT(!all.contains(body));
    all.open(body, std::move(character));
}

void CharacterRoster::restore(const CharacterState& state) {
    const auto record = core.structure().bodies().find(state.body);
    require(record != core.structure().bodies().end() && record->second.character && record->second.part.empty() &&
                record->second.motion == Motion::kKinematic,
            "a character has no body");
    const auto* def = core.find_entity(record->second.entity)->kind.get_if<CharacterDef>();
    require(def != nullptr && !all.contains(state.body), "a character's body is another's");
    validate(state);
    all.open(state.body, *def, state);
}

bool CharacterRoster::fell(Character& character, const Felling& felling) {
    if (!ragdolls.can_fall(character.def, character.state)) return false;
    release_load(core, character);
    character.state.ledge.reset();
    ragdolls.let_fall(character.def, character.state, {});
    publish(character, felling);
    return true;
}

bool CharacterRoster::knock_down(Character& character, const Felling& felling) {
    return felling.speed > character.build.knockdown_speed && fell(character, felling);
}

bool CharacterRoster::crush(Character& character, Speed speed, EntityId by) {
    return character.build.knockdown_speed < 100_mps && fell(character, {"crush", speed, by});
}

void CharacterRoster::stand(Character& character) {
    CharacterState& state = character.state;
    if (state.is_on_foot()) return;
    state.posture = state.is_down() ? Posture::kProne : Posture::kStand;
    ragdolls.get_up(state);
    drive(character, {.handbrake = true});
    state.vehicle = BodyId::kNone;
    state.place = {};
    CRUMPLE_ASSERT(state.is_on_foot());
    state.launch(state.velocity);
    follow_player(character);
}

bool CharacterRoster::is_played(BodyId chassis) const {
    return std::ranges::count(players, core.entity_of(chassis)) > 0;
}

bool CharacterRoster::is_free(BodyId chassis, PlaceIndex place) const {
    if (place >= place_count(core, chassis) || (place == kDriversPlace && is_played(chassis))) return false;
    return std::ranges::none_of(all, [&](const auto& each) {
        return each.second.state.vehicle == chassis && each.second.state.place == place;
    });
}

std::optional<PlaceIndex> CharacterRoster::free_place(BodyId chassis, std::size_t start) const {
    const std::size_t count = place_count(core, chassis);
    for (std::size_t index = start; index < start + count; ++index) {
        if (const auto place = static_cast<PlaceIndex>(index % count); is_free(chassis, place)) return place;
    }
    return std::nullopt;
}

void CharacterRoster::seat(Character& character, BodyId chassis, PlaceIndex place) {
    CharacterState& state = character.state;
    CRUMPLE_ASSERT((state.is_on_foot() || state.vehicle == chassis) && is_free(chassis, place));
    cut_loose(character);
    drive(character, {.handbrake = true});
    state.launch({});
    state.vehicle = chassis;
    state.place = place;
    state.intent = {.aim = state.intent.aim};
    state.posture = Posture::kCrouch;
    state.footing = Footing::kGrounded;
    ride(character);
    follow_player(character);
    publish(character);
    hold_load(core, character);
}

void CharacterRoster::ride(Character& character) {
    CharacterState& state = character.state;
    const Body* chassis = core.dynamics().find(state.vehicle);
    if (chassis == nullptr) return void(leave(character));
    state.feet = chassis->pose().to_world(position_of_place(core, *chassis, state.place));
    state.heading = heading_of(chassis->rotation);
    state.velocity = chassis->velocity_at(state.feet);
}

bool CharacterRoster::leave(Character& character) {
    CharacterState& state = character.state;
    if (const Body* chassis = core.dynamics().find(state.vehicle)) {
        const std::optional<WorldPoint> feet =
            way_out_of(core.dynamics(), *chassis, position_of_place(core, *chassis, state.place),
                       character.build.space(Posture::kStand), character.def.filter);
        if (!feet) return false;
        state.feet = *feet;
    }
    const BodyId vehicle = state.vehicle;
    stand(character);
    // The vehicle was its ground, and how fast that was going decides whether it keeps its feet as it lands.
    state.launch({});
    state.ground = vehicle;
    state.carried_velocity = state.velocity;
    publish(character);
    return true;
}

void CharacterRoster::cut_loose(Character& character) {
    const std::span<const JointId> ids = joints.on_body(character.state.body);
    for (const JointId id : std::vector(ids.begin(), ids.end())) {
        const Joint& joint = joints[id];
        if (joint.broken) continue;
        const BodyId other = joint.ends[joint.ends[0].body == character.state.body ? 1 : 0].body;
        const bool was_worn = !is_tether(joint.rules.kind);
        joints.break_joint(id);
        if (was_worn && character.state.load == BodyId::kNone && why_not_carried(core, character, other) == nullptr)
            take_load(core, character, other);
    }
}

void CharacterRoster::drive(const Character& character, const Controls& controls) {
    const CharacterState& state = character.state;
    if (state.place == kDriversPlace && is_chassis(core, state.vehicle) && !is_played(state.vehicle))
        core.tell_systems({VehicleCommand{Drive{core.entity_of(state.vehicle), controls}}});
}

void CharacterRoster::follow_player(Character& character) {
    CharacterState& state = character.state;
    if (!state.played || state.is_down()) return;
    const PlayCharacter& play = *state.played;
    if (state.is_on_foot()) {
        state.intent = {stick_velocity(play, character.build), state.intent.jump && play.jump, play.posture, play.aim,
                        play.mantle};
    } else {
        state.intent = {.aim = play.aim};
        drive(character, play.controls);
    }
}

CharacterRecord CharacterRoster::record_for(const CharacterState& state) const {
    const Dynamics& dynamics = core.dynamics();
    const Body* ground =
        state.is_on_foot() && state.footing == Footing::kGrounded ? dynamics.find(state.ground) : nullptr;
    CharacterRecord record = *core.record_of(state.body).character;
    record.posture = state.posture;
    record.footing = state.footing;
    record.vehicle = dynamics.find(state.vehicle) != nullptr ? core.entity_of(state.vehicle) : EntityId::kNone;
    record.down = state.is_down();
    record.carrier = ground != nullptr && !ground->is_static() ? state.ground : BodyId::kNone;
    record.place = state.place;
    record.load = state.load;
    record.mantling = state.ledge.has_value();
    return record;
}

void CharacterRoster::report(EntityId entity, const CharacterRecord& before, const CharacterRecord& now,
                             const Felling& felling) {
    if (now.vehicle != before.vehicle) {
        const bool entered = now.vehicle != EntityId::kNone;
        const CharacterRecord& seated = entered ? now : before;
        core.emit(CharacterEvent{BoardingEvent{entity, seated.vehicle, entered, seated.place}});
    } else if (now.place != before.place) {
        core.emit(CharacterEvent{PlaceEvent{entity, now.vehicle, now.place}});
    }
    if (now.down == before.down) return;
    core.emit(CharacterEvent{now.down
                                 ? RagdollEvent{entity, true, felling.by, std::string(felling.cause), felling.speed}
                                 : RagdollEvent{entity}});
}

void CharacterRoster::publish(const Character& character, const Felling& felling) {
    Dynamics& dynamics = core.dynamics();
    const CharacterState& state = character.state;
    CRUMPLE_ASSERT(core.record_of(state.body).character.has_value());
    const CharacterRecord& shown = *core.record_of(state.body).character;
    if (const CharacterRecord present = record_for(state); present != shown) {
        report(core.entity_of(state.body), shown, present, felling);
        if (present.vehicle != shown.vehicle) dynamics.set_ghost(state.body, present.vehicle != EntityId::kNone);
        if (present.vehicle != shown.vehicle || present.down != shown.down || present.posture != shown.posture)
            dynamics.reshape(state.body, character.build.solid(state.posture), capsule_traits(character), {});
        BodyRecord record = core.record_of(state.body);
        record.character = present;
        core.update_record(std::move(record));
    }
    const Body& body = dynamics.body(state.body);
    const Body* chassis = dynamics.find(state.vehicle);
    const Pose pose{state.feet, chassis != nullptr ? chassis->rotation : rotation_about(kAxisY, state.heading)};
    const AngularVelocity spin = chassis != nullptr ? chassis->angular_velocity : AngularVelocity{};
    if (body.pose() != pose) dynamics.set_pose(state.body, pose);
    if (body.velocity != state.velocity || body.angular_velocity != spin)
        dynamics.set_velocity(state.body, state.velocity, spin);
}

}  // namespace crumple::sim
