#include "sim/characters/character_commands.h"

#include <optional>
#include <utility>

#include "sim/characters/loads.h"
#include "sim/characters/places.h"
#include "sim/characters/walker.h"
#include "sim/core/blast.h"
#include "sim/core/blast_cover.h"
#include "sim/core/world_core.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

bool is_pressed(bool& was_held, bool is_held) { return !std::exchange(was_held, is_held) && is_held; }

class CharacterCommandRunner {
public:
    explicit CharacterCommandRunner(CharacterRoster& roster) : roster_(roster), core_(roster.core) {}

    void operator()(const CharacterCommand& own) { std::visit(*this, own); }

    void operator()(const Walk& walk) {
        Character& character = target_of(walk.target);
        CharacterState& state = character.state;
        state.played.reset();
        if (state.is_down()) return;
        if (state.is_on_foot()) state.intent = walk.intent;
        state.intent.velocity.y = {};
        const Polar<Speed> pace = polar(state.intent.velocity);
        if (pace.length > Intent::kFastest) state.intent.velocity = along(pace.direction, Intent::kFastest);
        take_aim(character, walk.intent.aim);
    }

    void operator()(const EnterVehicle& command) {
        Character& character = target_of(command.target);
        require(character.state.is_on_foot(), "the character is not on foot");
        const BodyId chassis = command.vehicle == EntityId::kNone ? chassis_in_reach(character, command.place)
                                                                  : core_.main_body(command.vehicle);
        require(chassis != BodyId::kNone,
                command.vehicle == EntityId::kNone ? "no free vehicle is within reach" : "the vehicle does not exist");
        require(is_chassis(core_, chassis), "only a vehicle can be entered");
        roster_.seat(character, chassis, place_to_take(chassis, command.place, 0));
    }

    void operator()(const ChangePlace& command) {
        Character& character = target_of(command.target);
        const CharacterState& state = character.state;
        require(is_chassis(core_, state.vehicle), "the character is not in a vehicle");
        if (command.place == state.place) return;
        roster_.seat(character, state.vehicle, place_to_take(state.vehicle, command.place, state.place));
    }

    void operator()(const LeaveVehicle& command) {
        Character& character = target_of(command.target);
        require(character.state.vehicle != BodyId::kNone, "the character is not in a vehicle");
        require(roster_.leave(character), "there is no room to get out");
    }

    void operator()(const PickUp& command) {
        Character& character = target_of(command.target);
        require(!character.state.is_down(), "the character is down");
        require(character.state.load == BodyId::kNone, "the character carries something already");
        const BodyId load =
            command.load == EntityId::kNone ? load_in_reach(core_, character) : core_.main_body(command.load);
        require(load != BodyId::kNone || command.load != EntityId::kNone, "nothing that it can carry is within reach");
        if (const char* cause = why_not_carried(core_, character, load)) refuse_input(cause);
        take_load(core_, character, load);
        roster_.publish(character);
    }

    void operator()(const Drop& command) { (*this)(Toss{command.target, Speed{}}); }

    void operator()(const Toss& command) {
        Character& character = target_of(command.target);
        require(character.state.load != BodyId::kNone, "the character carries nothing");
        if (command.speed) require_within("speed", *command.speed, "0", "100");
        release_load(core_, character, command.speed.value_or(throwing_speed(core_, character)));
        roster_.publish(character);
    }

    void operator()(const TuneCharacter& command) {
        Character& character = target_of(command.target);
        validate(command);
        TuneCharacter& tuning = character.state.tuning;
        if (command.run_speed) tuning.run_speed = command.run_speed;
        if (command.sprint_speed) tuning.sprint_speed = command.sprint_speed;
        if (command.jump_height) tuning.jump_height = command.jump_height;
        character.follow_tuning();
        if (character.state.is_on_foot()) roster_.follow_player(character);
    }

    void operator()(const Ragdoll& command) {
        Character& character = target_of(command.target);
        if (const RagdollBuild* build = roster_.ragdolls.build_for(character.def);
            build != nullptr && character.state.vehicle != BodyId::kNone) {
            // One that is going to be refused must not have changed anything.
            for (const LimbPose& pose : command.limbs)
                require(build->type().find(pose.limb).has_value(),
                        "the ragdoll has no limb named " + pose.limb.substr(0, 64));
            require(roster_.leave(character), "there is no room to fall out of the vehicle");
        }
        roster_.ragdolls.let_fall(character.def, character.state, command);
        character.state.ledge.reset();
        roster_.publish(character);
        release_load(core_, character);
        roster_.publish(character);
    }

    void operator()(const GetUp& command) {
        Character& character = target_of(command.target);
        require(character.state.is_down(), "the character is not down");
        roster_.stand(character);
        roster_.publish(character);
    }

    void operator()(const PlayCharacter& play) {
        Character& character = target_of(play.target);
        CharacterState& state = character.state;
        state.played = play;
        if (play.aim) state.played->aim = play.aim->normalised();
        if (!state.is_down()) take_aim(character, play.aim);
        if (is_pressed(state.holds_jump, play.jump)) {
            state.intent.jump = state.is_on_foot();
            if (state.is_down()) roster_.stand(character);
        }
        if (is_pressed(state.holds_use, play.use)) use(character);
        if (is_pressed(state.holds_next_place, play.next_place)) move_along(character);
        if (is_pressed(state.holds_grab, play.grab)) grab(character);
        if (is_pressed(state.holds_toss, play.toss) && state.load != BodyId::kNone)
            release_load(core_, character, throwing_speed(core_, character));
        roster_.follow_player(character);
        roster_.publish(character);
    }

    void operator()(const Teleport& teleport) {
        const BodyId body = core_.main_body(teleport.target);
        Character* character = roster_.find(body);
        if (character == nullptr) return take_from_carrier(body);
        roster_.stand(*character);
        CharacterState& state = character->state;
        state.feet = teleport.pose.position;
        state.heading = heading_of(teleport.pose.rotation);
        state.launch(state.own_velocity);
        roster_.publish(*character);
    }

    void operator()(const SetVelocity& set) {
        Character* character = roster_.find(core_.main_body(set.target));
        if (character == nullptr) return;
        if (character->state.is_on_foot()) {
            character->state.launch(set.velocity);
            character->state.velocity = set.velocity;
        }
        for (const BodyId limb : character->state.limbs) {
            if (core_.dynamics().find(limb) != nullptr) core_.dynamics().set_velocity(limb, set.velocity, {});
        }
    }

    void operator()(const Impact& impact) {
        if (Character* character = roster_.find(core_.main_body(impact.target)))
            roster_.knock_down(*character, {"blow", impact.speed, impact.by});
    }

    // A ragdoll's limbs are then pushed as any other bodies are.
    void operator()(const Explode& blast) {
        if (roster_.all.empty()) return;
        const BlastCover cover(core_, blast);
        for (auto& [id, character] : roster_.all) {
            if (!character.state.is_on_foot()) continue;
            const Number strength =
                blast_strength(blast, core_.dynamics().nearest_surface(id, blast.position).distance);
            if (strength == Number{}) continue;
            const ConvexView& solid = character.build.solid(character.state.posture)->core();
            const Direction away = direction_of(offset_between(blast.position, character.state.feet + solid.centre));
            const Area area = exposed_area(solid, away) * cover.exposure(core_.dynamics().body(id), solid);
            if (area == Area{}) continue;
            const Speed blow = to<Speed>(blast.impulse * area * strength / character.build.mass);
            if (!roster_.knock_down(character, {"blast", blow, blast.by}))
                knock(character.state, along(away, std::min(blow, limits::kSpeed)));
        }
    }

    template <class Other>
    void operator()(const Other& /*command*/) {}

private:
    Character& target_of(EntityId target) {
        Character* character = roster_.find(core_.main_body(target));
        require(character != nullptr, "the target must be a character");
        return *character;
    }

    // A seated one may turn its head and nothing else, and clients must still hear of that.
    void take_aim(Character& character, const std::optional<Aim>& aim) {
        character.state.intent.aim = aim ? std::optional(aim->normalised()) : std::nullopt;
        core_.dynamics().note_moved(character.state.body);
    }

    // The nearest that has this place free, or any if none is given.
    BodyId chassis_in_reach(const Character& character, std::optional<PlaceIndex> place) const {
        const WorldPoint waist = character.state.feet + Offset{{}, character.build.height / 2, {}};
        BodyId nearest = BodyId::kNone;
        Length reach = EnterVehicle::kReach;
        for (const BodyId body : core_.dynamics().bodies_near(waist, reach)) {
            if (!is_chassis(core_, body) ||
                !(place ? roster_.is_free(body, *place) : roster_.free_place(body).has_value()))
                continue;
            const Length distance = core_.dynamics().nearest_surface(body, waist).distance;
            if (distance >= reach) continue;
            reach = distance;
            nearest = body;
        }
        return nearest;
    }

    PlaceIndex place_to_take(BodyId chassis, std::optional<PlaceIndex> asked, std::size_t start) const {
        if (!asked) {
            const std::optional<PlaceIndex> place = roster_.free_place(chassis, start);
            require(place.has_value(), "the vehicle has no free place");
            return *place;
        }
        require(*asked < place_count(core_, chassis), "the vehicle has no such place");
        require(roster_.is_free(chassis, *asked), "that place is taken");
        return *asked;
    }

    void use(Character& character) {
        if (character.state.vehicle != BodyId::kNone) {
            roster_.leave(character);
        } else if (character.state.is_on_foot()) {
            const BodyId chassis = chassis_in_reach(character, std::nullopt);
            if (chassis != BodyId::kNone) roster_.seat(character, chassis, *roster_.free_place(chassis));
        }
    }

    void move_along(Character& character) {
        const CharacterState& state = character.state;
        if (!is_chassis(core_, state.vehicle)) return;
        if (const auto place = roster_.free_place(state.vehicle, state.place))
            roster_.seat(character, state.vehicle, *place);
    }

    void grab(Character& character) {
        if (character.state.load != BodyId::kNone) return release_load(core_, character);
        const BodyId load = character.state.is_on_foot() ? load_in_reach(core_, character) : BodyId::kNone;
        if (load != BodyId::kNone) take_load(core_, character, load);
    }

    void take_from_carrier(BodyId load) {
        if (!core_.dynamics().body(load).traits.ghost) return;
        for (auto& [body, character] : roster_.all) {
            if (character.state.load != load) continue;
            release_load(core_, character);
            roster_.publish(character);
        }
    }

    CharacterRoster& roster_;
    WorldCore& core_;
};

}  // namespace

void apply_to_characters(CharacterRoster& roster, const Command& command) {
    std::visit(CharacterCommandRunner(roster), command.action);
}

}  // namespace crumple::sim
