#include "sim/world/character_system.h"

#include "sim/characters/walker.h"
#include "sim/dents/checks.h"
#include "sim/math/hash.h"
#include "sim/world/actor_state.h"
#include "sim/world/character_commands.h"
#include "sim/world/snapshot.h"

namespace crumple::sim {
namespace {

class CharacterSystem final : public System {
public:
    explicit CharacterSystem(WorldCore& core)
        : core_(core), roster_(core), walker_(core.dynamics(), core.settings().gravity.y) {}

    void add_asset(AssetId id, const Asset& asset) override { roster_.ragdolls.add_type(id, asset); }

    void check_spawn(const EntityDef& def) const override {
        const auto* character = def.kind.get_if<CharacterDef>();
        if (character == nullptr) return;
        validate(character->type);
        require(!character->ragdoll || roster_.ragdolls.build_for(*character) != nullptr,
                "its ragdoll is not a ragdoll type");
    }

    void spawn(EntityId entity, const EntityDef& def) override {
        if (const auto* character = def.kind.get_if<CharacterDef>()) roster_.add(entity, *character, def.placement);
    }

    void forget_body(BodyId body) override {
        if (Character* character = roster_.find(body)) roster_.ragdolls.remove_joints(character->state);
        roster_.all.erase(body);
    }

    void apply(const Command& command) override { apply_to_characters(roster_, command); }

    // The solver takes a kinematic body for immovable, so it is held to what the character's mass and strength can do.
    void adjust(const ContactInfo& contact, ContactRules& rules) override {
        const std::optional<Blow> blow = blow_in(contact);
        if (!blow) return;
        const CharacterType& type = blow->character->build;
        const Impulse cap = type.mass * blow->speed + type.push_strength * core_.dynamics().timing().tick();
        rules.impulse_cap = std::min(rules.impulse_cap.value_or(cap), cap);
    }

    bool after_solve(std::span<const SolvedContact> contacts, int /*round*/) override {
        bool any_fell = false;
        for (const SolvedContact& contact : contacts) {
            if (const std::optional<Blow> blow = blow_in(contact))
                any_fell |= roster_.knock_down(*blow->character, blow->speed, core_.entity_of(blow->by));
        }
        return any_fell;
    }

    void after_step(std::span<const SolvedContact> contacts) override {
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

    std::uint64_t hash() const override {
        std::uint64_t sum = 0;
        for (const auto& [body, character] : roster_.all) sum += hash_of(character.state);
        return sum;
    }

    void save(Snapshot& snapshot) const override {
        for (const auto& [body, character] : roster_.all) snapshot.characters.push_back(character.state);
    }

    void restore(const Snapshot& snapshot) override {
        for (const CharacterState& state : snapshot.characters) {
            roster_.restore(state);
            roster_.ragdolls.check_restored(roster_.find(state.body)->def, state, snapshot.joints.joints);
        }
    }

    SharedShape shape_of(BodyId body) const override {
        const auto found = roster_.all.find(body);
        return found != roster_.all.end() ? found->second.build.solid(found->second.state.posture)
                                          : roster_.ragdolls.shape_of(body);
    }

    void export_actor(BodyId body, ActorState& actor) const override {
        const auto found = roster_.all.find(body);
        if (found == roster_.all.end() || !found->second.state.is_on_foot()) return;
        CharacterState& state = actor.character.emplace(found->second.state);
        state.body = state.ground = BodyId::kNone;
        state.feet = {};
        state.heading = {};
        state.velocity = {};
        state.ground_pose = {};
    }

    void import_actor(BodyId id, const ActorState& actor) override {
        Character* character = roster_.find(id);
        if (character == nullptr || !actor.character) return;
        validate(*actor.character);
        require(actor.character->is_on_foot() && actor.character->joints.empty(),
                "only a character on foot is predicted");
        roster_.stand(*character);
        const Body& body = core_.dynamics().body(id);
        CharacterState& state = character->state = *actor.character;
        state.body = id;
        state.ground = BodyId::kNone;
        state.feet = body.origin;
        state.heading = heading_of(body.rotation);
        state.velocity = body.velocity;
        roster_.publish(*character);
    }

private:
    struct Blow {
        Character* character;
        BodyId by;
        Direction direction;
        /// The change of velocity that would leave the two moving together.
        Speed speed;
    };

    std::optional<Blow> blow_in(const ContactInfo& contact) {
        if (roster_.all.empty()) return std::nullopt;
        Character* first = roster_.find(contact.a);
        Character* character = first != nullptr ? first : roster_.find(contact.b);
        const Body* other = core_.dynamics().find(first != nullptr ? contact.b : contact.a);
        if (character == nullptr || other == nullptr || !character->state.is_on_foot()) return std::nullopt;
        const Number share = other->mass.mass / (other->mass.mass + character->build.mass);
        const Direction direction = first != nullptr ? -contact.normal : contact.normal;
        // Following the ground over a step takes one tick, which looks fast but has no momentum.
        const CharacterState& state = character->state;
        const Speed stepping =
            state.footing == Footing::kGrounded ? state.velocity.y - state.carried_velocity.y : Speed{};
        const Speed closing = contact.closing_speed + dot(Velocity{{}, stepping, {}}, direction);
        return Blow{character, other->id, direction, to<Speed>(std::max(closing, Speed{}) * share)};
    }

    void move(Character& character, const Neighbourhood::Locate& locate) {
        CharacterState& state = character.state;
        if (state.is_down()) {
            roster_.ragdolls.hold_together(character.def, state);
            return roster_.ragdolls.follow(state);
        }
        if (state.vehicle != BodyId::kNone) return roster_.ride(character);
        walker_.walk(state, character.build, locate);
        state.velocity =
            to<Speed>(wide(offset_between(character.origin, state.feet)) / core_.dynamics().timing().tick());
    }

    WorldCore& core_;
    CharacterRoster roster_;
    Walker walker_;
};

}  // namespace

std::unique_ptr<System> make_character_system(WorldCore& core) { return std::make_unique<CharacterSystem>(core); }

}  // namespace crumple::sim
