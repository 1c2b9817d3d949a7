#include "sim/characters/character_system.h"

#include "sim/characters/character_commands.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"

namespace crumple::sim {

CharacterSystem::CharacterSystem(WorldCore& core, JointSet& joints)
    : core_(core), roster_(core, joints), walker_(core.dynamics(), core.gravity().y) {}

void CharacterSystem::add_asset(AssetId id, const Asset& asset) { roster_.ragdolls.add_type(id, asset); }

void CharacterSystem::check_spawn(const EntityDef& def) const {
    const auto& character = def.kind.get<CharacterDef>();
    validate(character.type);
    require(!character.ragdoll || roster_.ragdolls.build_for(character) != nullptr,
            "its ragdoll is not a ragdoll type");
}

void CharacterSystem::spawn(EntityId entity, const EntityDef& def) {
    roster_.add(entity, def.kind.get<CharacterDef>(), def.placement);
}

void CharacterSystem::forget_body(BodyId body) {
    if (Character* character = roster_.find(body)) roster_.ragdolls.remove_joints(character->state);
    roster_.all.erase(body);
}

void CharacterSystem::apply(const Command& command) { apply_to_characters(roster_, command); }

// The solver takes a kinematic body for immovable, so it is held to what the character's mass and strength can do.
void CharacterSystem::adjust(const ContactInfo& contact, ContactRules& rules) {
    const std::optional<Blow> blow = blow_in(contact);
    if (!blow) return;
    const CharacterType& type = blow->character->build;
    const Impulse cap = type.mass * blow->speed + type.push_strength * core_.dynamics().timing().tick();
    rules.impulse_cap = std::min(rules.impulse_cap.value_or(cap), cap);
}

bool CharacterSystem::after_solve(std::span<const SolvedContact> contacts, int /*round*/) {
    bool any_fell = false;
    for (const SolvedContact& contact : contacts) {
        if (const std::optional<Blow> blow = blow_in(contact))
            any_fell |= roster_.knock_down(*blow->character, blow->speed, core_.entity_of(blow->by));
    }
    return any_fell;
}

void CharacterSystem::after_step(std::span<const SolvedContact> contacts) {
    walker_.set_gravity(core_.gravity().y);
    for (const SolvedContact& contact : contacts) {
        const std::optional<Blow> blow = blow_in(contact);
        if (!blow) continue;
        const Speed change = to<Speed>(contact.impulse / blow->character->build.mass);
        knock(blow->character->state, along(blow->direction, std::min(blow->speed, change)));
    }
    for (auto& [body, character] : roster_.all) {
        character.origin = character.state.feet;
        if (character.state.is_on_foot()) walker_.carry(character.state, character.build);
    }
    // The solver has moved each capsule on by its last velocity, which is only a guess at where it will go.
    const Neighbourhood::Locate locate = [&](const Body& body) -> std::optional<WorldPoint> {
        const Character* other = body.traits.source == Source::kCharacter ? roster_.find(body.id) : nullptr;
        return other != nullptr ? other->state.feet : body.origin;
    };
    for (auto& [body, character] : roster_.all) {
        move(character, locate);
        roster_.publish(character);
    }
}

std::uint64_t CharacterSystem::hash() const {
    std::uint64_t sum = 0;
    for (const auto& [body, character] : roster_.all) sum += hash_of(character.state);
    return sum;
}

void CharacterSystem::check_invariants() const {
    for (const auto& [id, character] : roster_.all) {
        const CharacterState& state = character.state;
        const BodyRecord* record = core_.find_record(id);
        CRUMPLE_INVARIANT(
            state.body == id && record != nullptr && record->character && record->motion == Motion::kKinematic,
            "a character has no body");
        CRUMPLE_INVARIANT(core_.dynamics().body(id).origin == state.feet, "a character's body is not at its feet");
        CRUMPLE_INVARIANT(record->character->posture == state.posture && record->character->down == state.is_down(),
                          "a character's record has not followed it");
        CRUMPLE_INVARIANT(!state.is_down() || state.vehicle == BodyId::kNone,
                          "a character is both down and in a vehicle");
        CRUMPLE_INVARIANT(state.joints.size() + (state.is_down() ? 1 : 0) == state.limbs.size(),
                          "a ragdoll does not have a joint for each limb but the first");
    }
}

std::vector<CharacterState> CharacterSystem::save() const {
    std::vector<CharacterState> states;
    states.reserve(roster_.all.size());
    for (const auto& [body, character] : roster_.all) states.push_back(character.state);
    return states;
}

void CharacterSystem::restore(std::span<const CharacterState> states, std::span<const Joint> joints) {
    for (const CharacterState& state : states) {
        roster_.restore(state);
        roster_.ragdolls.check_restored(roster_.find(state.body)->def, state, joints);
    }
}

SharedShape CharacterSystem::shape_of(BodyId body) const {
    const auto found = roster_.all.find(body);
    return found != roster_.all.end() ? found->second.build.solid(found->second.state.posture)
                                      : roster_.ragdolls.shape_of(body);
}

std::optional<CharacterState> CharacterSystem::export_actor(BodyId body) const {
    const auto found = roster_.all.find(body);
    if (found == roster_.all.end() || !found->second.state.is_on_foot()) return std::nullopt;
    CharacterState state = found->second.state;
    state.body = state.ground = BodyId::kNone;
    state.feet = {};
    state.heading = {};
    state.velocity = {};
    state.ground_pose = {};
    return state;
}

void CharacterSystem::import_actor(BodyId id, const CharacterState& imported) {
    Character* character = roster_.find(id);
    if (character == nullptr) return;
    validate(imported);
    require(imported.is_on_foot() && imported.joints.empty(), "only a character on foot is predicted");
    roster_.stand(*character);
    const Body& body = core_.dynamics().body(id);
    CharacterState& state = character->state = imported;
    state.body = id;
    state.ground = BodyId::kNone;
    state.feet = body.origin;
    state.heading = heading_of(body.rotation);
    state.velocity = body.velocity;
    roster_.publish(*character);
}

std::optional<CharacterSystem::Blow> CharacterSystem::blow_in(const ContactInfo& contact) {
    if (roster_.all.empty()) return std::nullopt;
    Character* first = roster_.find(contact.a);
    Character* character = first != nullptr ? first : roster_.find(contact.b);
    const Body* other = core_.dynamics().find(first != nullptr ? contact.b : contact.a);
    if (character == nullptr || other == nullptr || !character->state.is_on_foot()) return std::nullopt;
    const Number share = other->mass.mass / (other->mass.mass + character->build.mass);
    const Direction direction = first != nullptr ? -contact.normal : contact.normal;
    // Following the ground over a step takes one tick, which looks fast but has no momentum.
    const CharacterState& state = character->state;
    const Speed stepping = state.footing == Footing::kGrounded ? state.velocity.y - state.carried_velocity.y : Speed{};
    const Speed closing = contact.closing_speed + dot(Velocity{{}, stepping, {}}, direction);
    return Blow{character, other->id, direction, to<Speed>(std::max(closing, Speed{}) * share)};
}

void CharacterSystem::move(Character& character, const Neighbourhood::Locate& locate) {
    CharacterState& state = character.state;
    if (state.is_down()) {
        roster_.ragdolls.hold_together(character.def, state);
        return roster_.ragdolls.follow(state);
    }
    if (state.vehicle != BodyId::kNone) return roster_.ride(character);
    walker_.walk(state, character.build, locate);
    state.velocity = to<Speed>(wide(offset_between(character.origin, state.feet)) / core_.dynamics().timing().tick());
    weigh_on_ground(character);
}

void CharacterSystem::weigh_on_ground(const Character& character) {
    const CharacterState& state = character.state;
    const Body* ground = state.footing == Footing::kGrounded ? core_.dynamics().find(state.ground) : nullptr;
    if (ground == nullptr || !ground->watched) return;
    const BodyHit place = core_.dynamics().nearest_surface(ground->id, state.feet);
    for (System* system : core_.systems())
        system->bear(state.body, place, wide(core_.gravity()) * character.build.mass);
}

}  // namespace crumple::sim
