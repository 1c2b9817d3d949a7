#include "sim/world/character_system.h"

#include "sim/characters/walker.h"
#include "sim/dents/checks.h"
#include "sim/dynamics/validation.h"
#include "sim/math/hash.h"
#include "sim/world/blast.h"
#include "sim/world/character_boarding.h"
#include "sim/world/command_runner.h"
#include "sim/world/snapshot.h"

namespace crumple::sim {
namespace {

// Without friction, so that what brushes past it is not dragged.
BodyTraits traits_of(const Filter& filter) {
    return {.motion = Motion::kKinematic, .material = {.friction = {}}, .filter = filter, .source = Source::kCharacter};
}

Angle heading_of(const Quat& rotation) {
    const Direction ahead = rotate(rotation, kAxisZ);
    return arc_tangent(ahead.x, ahead.z);
}

void validate_restored(const CharacterState& state) {
    validate(state.feet);
    validate(state.ground_pose);
    for (const Velocity& velocity : {state.own_velocity, state.carried_velocity, state.velocity})
        require(largest_component(velocity) <= limits::kSpeed * 3, "a character is too fast");
    require(largest_component(state.intent.velocity) <= Intent::kFastest && state.intent.velocity.y == Speed{} &&
                state.heading >= -kPi && state.heading <= kPi && state.floor >= -100_m && state.floor <= 100_m,
            "a character has an impossible state");
}

class CharacterSystem final : public System {
public:
    explicit CharacterSystem(WorldCore& core) : core_(core), walker_(core.dynamics(), core.settings().gravity.y) {}

    void check_spawn(const EntityDef& def) const override {
        if (const auto* character = std::get_if<CharacterDef>(&def.kind)) validate(character->type);
    }

    void spawn(EntityId entity, const EntityDef& def) override {
        const auto* character = std::get_if<CharacterDef>(&def.kind);
        if (character == nullptr) return;
        const Placement& start = def.placement;
        CharacterState state{
            .feet = start.pose.position, .heading = heading_of(start.pose.rotation), .own_velocity = start.velocity};
        const BodySpec spec{.shape = solid_of(character->type, state.posture),
                            .traits = traits_of(character->filter),
                            .placement = {{state.feet, rotation_about(kAxisY, state.heading)}},
                            .watched = true};
        state.body = core_.add_body(spec, {.entity = entity, .character = CharacterRecord{}});
        characters_.emplace(state.body, Character{*character, state});
    }

    void forget_body(BodyId body) override { characters_.erase(body); }

    void apply(const Command& command) override {
        std::visit(
            Overloaded{[&](const CharacterCommand& own) { std::visit([&](const auto& each) { obey(each); }, own); },
                       [&](const Teleport& teleport) { follow(teleport); },
                       [&](const SetVelocity& set) { follow(set); }, [&](const Explode& blast) { follow(blast); },
                       [](const auto&) {}},
            command.action);
    }

    void adjust(const ContactInfo& contact, ContactRules& rules) override {
        const Character* character = find(contact.a) != nullptr ? find(contact.a) : find(contact.b);
        if (character == nullptr) return;
        const CharacterType& type = character->build;
        const Impulse cap = type.mass * std::max(contact.closing_speed, Speed{}) +
                            type.push_strength * core_.dynamics().timing().tick();
        rules.impulse_cap = std::min(rules.impulse_cap.value_or(cap), cap);
    }

    void after_step(std::span<const SolvedContact> contacts) override {
        for (const SolvedContact& contact : contacts) {
            if (Character* struck = find(contact.a)) take_blow(*struck, -contact.normal, contact);
            if (Character* struck = find(contact.b)) take_blow(*struck, contact.normal, contact);
        }
        for (auto& [body, character] : characters_) {
            character.start = character.state.feet;
            if (character.state.vehicle == BodyId::kNone) walker_.carry(character.state, character.build);
        }
        // The solver has moved each capsule on by its last velocity, which is only a guess at where it will go.
        const Surroundings::Locate locate = [&](const Body& body) -> std::optional<WorldPoint> {
            const Character* other = body.traits.source == Source::kCharacter ? find(body.id) : nullptr;
            return other != nullptr ? other->state.feet : body.origin;
        };
        for (auto& [body, character] : characters_) {
            if (character.state.vehicle == BodyId::kNone) {
                walker_.walk(character.state, character.build, locate);
            } else {
                ride(character);
            }
            const auto moved = wide(offset_between(character.start, character.state.feet));
            character.state.velocity = to<Speed>(moved / core_.dynamics().timing().tick());
            publish(character);
        }
    }

    std::uint64_t hash() const override {
        std::uint64_t sum = 0;
        for (const auto& [body, character] : characters_) sum += hash_of(character.state);
        return sum;
    }

    void save(Snapshot& snapshot) const override {
        for (const auto& [body, character] : characters_) snapshot.characters.push_back(character.state);
    }

    void restore(const Snapshot& snapshot) override {
        for (const CharacterState& state : snapshot.characters) {
            const auto record = core_.structure().bodies().find(state.body);
            require(record != core_.structure().bodies().end() && record->second.character &&
                        record->second.motion == Motion::kKinematic,
                    "a character has no body");
            const auto* def = std::get_if<CharacterDef>(&core_.find_entity(record->second.entity)->kind);
            require(def != nullptr && !characters_.contains(state.body), "a character's body is another's");
            validate(def->type);
            validate_restored(state);
            characters_.emplace(state.body, Character{*def, state});
        }
    }

    SharedShape shape_of(BodyId body) const override {
        const auto found = characters_.find(body);
        return found == characters_.end() ? nullptr : solid_of(found->second.def.type, found->second.state.posture);
    }

private:
    struct Character {
        CharacterDef def;
        CharacterState state;
        /// Of its feet, in this tick.
        WorldPoint start;
    };

    Character* find(BodyId body) {
        const auto found = characters_.find(body);
        return found == characters_.end() ? nullptr : &found->second;
    }

    Character& target_of(EntityId target) {
        Character* character = find(core_.main_body(target));
        require(character != nullptr, "the target must be a character");
        return *character;
    }

    void obey(const Walk& walk) {
        Intent& intent = target_of(walk.target).state.intent;
        const Polar<Length> pace = polar(Offset{{walk.intent.velocity.x.raw}, {}, {walk.intent.velocity.z.raw}});
        intent = walk.intent;
        intent.velocity.y = {};
        if (pace.length.raw > Intent::kFastest.raw) intent.velocity = along(pace.direction, Intent::kFastest);
    }

    void obey(const EnterVehicle& enter) {
        Character& character = target_of(enter.target);
        require(character.state.vehicle == BodyId::kNone, "the character is in a vehicle already");
        const auto is_free = [&](BodyId chassis) {
            return std::ranges::none_of(characters_,
                                        [&](const auto& each) { return each.second.state.vehicle == chassis; });
        };
        BodyId chassis = core_.main_body(enter.vehicle);
        if (enter.vehicle == EntityId::kNone) {
            const Offset waist{{}, character.build.height / 2, {}};
            chassis = chassis_in_reach(core_, character.state.feet + waist, is_free);
            require(chassis != BodyId::kNone, "no free vehicle is within reach");
        }
        require(chassis != BodyId::kNone &&
                    std::holds_alternative<VehicleDef>(core_.find_entity(core_.entity_of(chassis))->kind),
                "only a vehicle can be entered");
        require(is_free(chassis), "someone is in that vehicle");
        character.state = {.body = character.state.body,
                           .posture = Posture::kCrouch,
                           .footing = Footing::kGrounded,
                           .vehicle = chassis};
        ride(character);
        publish(character);
    }

    void obey(const LeaveVehicle& leave) {
        Character& character = target_of(leave.target);
        const Body* chassis = core_.dynamics().find(character.state.vehicle);
        require(chassis != nullptr, "the character is not in a vehicle");
        const std::optional<WorldPoint> feet =
            way_out_of(core_.dynamics(), *chassis, character.build.figure(Posture::kStand), character.def.filter);
        require(feet.has_value(), "there is no room to get out");
        character.state.velocity = chassis->velocity_at(*feet);
        character.state.feet = *feet;
        alight(character);
        publish(character);
    }

    void follow(const Teleport& teleport) {
        Character* character = find(core_.main_body(teleport.target));
        if (character == nullptr) return;
        if (character->state.vehicle != BodyId::kNone) alight(*character);
        CharacterState& state = character->state;
        state.feet = teleport.pose.position;
        state.heading = heading_of(teleport.pose.rotation);
        state.footing = Footing::kAirborne;
        state.ground = BodyId::kNone;
        state.carried_velocity = {};
        publish(*character);
    }

    void follow(const SetVelocity& set) {
        Character* character = find(core_.main_body(set.target));
        if (character == nullptr || character->state.vehicle != BodyId::kNone) return;
        character->state.own_velocity = set.velocity;
        character->state.carried_velocity = {};
        character->state.footing = Footing::kAirborne;
    }

    void follow(const Explode& blast) {
        for (auto& [id, character] : characters_) {
            if (character.state.vehicle != BodyId::kNone) continue;
            const Body& body = core_.dynamics().body(id);
            const Number strength =
                blast_strength(blast, core_.dynamics().nearest_surface(id, blast.position).distance);
            if (strength == Number{}) continue;
            const ConvexView& solid = body.shape->core();
            const Direction away = direction_of(offset_between(blast.position, body.origin + solid.centre));
            const Impulse impulse = blast.impulse * exposed_area(solid, away) * strength;
            knock(character.state, along(away, std::min(to<Speed>(impulse / character.build.mass), limits::kSpeed)));
        }
    }

    static void take_blow(Character& character, const Direction& direction, const SolvedContact& contact) {
        const Speed change = to<Speed>(contact.impulse / character.build.mass);
        knock(character.state, along(direction, std::clamp(contact.closing_speed, Speed{}, change)));
    }

    void ride(Character& character) {
        const Body* chassis = core_.dynamics().find(character.state.vehicle);
        if (chassis == nullptr) return alight(character);
        character.state.feet = seat_in(*chassis);
        character.state.heading = heading_of(chassis->rotation);
    }

    void alight(Character& character) {
        CharacterState& state = character.state;
        if (core_.dynamics().find(state.vehicle) != nullptr) {
            run_command(core_, {VehicleCommand{Drive{core_.entity_of(state.vehicle), {.handbrake = true}}}});
        }
        state = {.body = state.body, .feet = state.feet, .heading = state.heading, .own_velocity = state.velocity};
    }

    // Brings the body and its record in line with the state.
    void publish(const Character& character) {
        Dynamics& dynamics = core_.dynamics();
        const CharacterState& state = character.state;
        const CharacterRecord shown = *core_.record_of(state.body).character;
        const bool is_seated = dynamics.find(state.vehicle) != nullptr;
        const CharacterRecord present{state.posture, state.footing,
                                      is_seated ? core_.entity_of(state.vehicle) : EntityId::kNone};
        if (present.vehicle != shown.vehicle) {
            const Filter filter = is_seated ? Filter{.layers = 0, .mask = 0} : character.def.filter;
            dynamics.reshape(state.body, solid_of(character.build, state.posture), traits_of(filter), {});
            core_.emit(CharacterEvent{
                BoardingEvent{core_.entity_of(state.body), is_seated ? present.vehicle : shown.vehicle, is_seated}});
        } else if (present.posture != shown.posture) {
            dynamics.set_shape(state.body, solid_of(character.build, state.posture));
        }
        if (present != shown) {
            BodyRecord record = core_.record_of(state.body);
            record.character = present;
            core_.update_record(std::move(record));
        }
        const Body& body = dynamics.body(state.body);
        const Pose pose{state.feet, rotation_about(kAxisY, state.heading)};
        if (body.pose() != pose) dynamics.set_pose(state.body, pose);
        if (body.velocity != state.velocity || body.angular_velocity != AngularVelocity{})
            dynamics.set_velocity(state.body, state.velocity, {});
    }

    WorldCore& core_;
    Walker walker_;
    std::map<BodyId, Character> characters_;
};

}  // namespace

std::unique_ptr<System> make_character_system(WorldCore& core) { return std::make_unique<CharacterSystem>(core); }

}  // namespace crumple::sim
