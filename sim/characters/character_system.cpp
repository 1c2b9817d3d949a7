#include "sim/characters/character_system.h"

#include "sim/characters/character_commands.h"
#include "sim/characters/loads.h"
#include "sim/core/near_ray.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"

namespace crumple::sim {

CharacterSystem::CharacterSystem(WorldCore& core, JointSet& joints, const std::vector<EntityId>& players)
    : core_(core), roster_(core, joints, players), walker_(core.dynamics(), core.gravity().y) {}

void CharacterSystem::add_asset(AssetId id, const Asset& asset) {
    roster_.ragdolls.add_type(id, asset);
    limb_shapes_.erase(id);
    if (const auto* type = asset.content.get_if<RagdollType>()) limb_shapes_.try_emplace(id, *type);
}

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
    if (Character* character = roster_.find(body)) {
        roster_.drive(*character, {.handbrake = true});
        roster_.ragdolls.remove_joints(character->state);
        release_load(core_, *character);
        roster_.all.erase(body);
    } else if (core_.dynamics().body(body).traits.ghost) {
        for (auto& [id, carrier] : roster_.all) {
            if (carrier.state.load != body) continue;
            release_load(core_, carrier);
            roster_.publish(carrier);
        }
    }
}

void CharacterSystem::apply(const Command& command) { apply_to_characters(roster_, command); }

void CharacterSystem::before_step() {
    for (auto& [body, character] : roster_.all) {
        const CharacterState& state = character.state;
        if (state.load != BodyId::kNone && roster_.joints.holds(state.load)) release_load(core_, character);
        if (!core_.dynamics().body(body).is_tied() || state.is_down()) continue;
        if (state.vehicle != BodyId::kNone) {
            roster_.cut_loose(character);
        } else {
            const Haul haul = yield_to_tethers(core_.dynamics(), roster_.joints, character);
            roster_.knock_down(character, {"tether", haul.speed,
                                           haul.by == BodyId::kNone ? EntityId::kNone : core_.entity_of(haul.by)});
        }
    }
}

// The solver takes a kinematic body for immovable, so it is held to what the character's mass and strength can do.
void CharacterSystem::adjust(const ContactInfo& contact, ContactRules& rules) {
    // It has pushed off from this to gain its speed, and gives that back as it stops.
    if (is_own_ground(contact)) return rules.skip();
    const std::optional<Blow> blow = blow_in(contact);
    if (!blow) return;
    const CharacterType& type = blow->character->build;
    const Impulse cap = type.mass * blow->speed + type.push_strength * core_.dynamics().timing().tick();
    rules.impulse_cap = std::min(rules.impulse_cap.value_or(cap), cap);
}

bool CharacterSystem::after_solve(std::span<const SolvedContact> contacts, int /*round*/) {
    bool any_fell = false;
    for (const SolvedContact& contact : contacts) {
        const std::optional<Blow> blow = blow_in(contact);
        if (!blow) continue;
        const EntityId by = core_.entity_of(blow->by);
        if (roster_.knock_down(*blow->character, {"blow", blow->speed, by})) {
            any_fell = true;
        } else if (const std::optional<Speed> speed = crushing_speed(contact, *blow)) {
            any_fell |= roster_.crush(*blow->character, *speed, by);
        }
    }
    return any_fell;
}

void CharacterSystem::after_step(std::span<const SolvedContact> contacts) {
    is_before_move_ = false;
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
    for (auto& [body, character] : roster_.all) hold_load(core_, character);
}

void CharacterSystem::describe(BodyId body, BodyMotion& motion) const {
    if (!core_.record_of(body).character) return;
    if (const Character* character = roster_.find(body)) motion.aim = character->state.intent.aim;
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
        const Body* load = core_.dynamics().find(state.load);
        CRUMPLE_INVARIANT(state.load == BodyId::kNone || (load != nullptr && load->is_dynamic() && load->traits.ghost),
                          "a character's load is not one");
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
    const Character* character = roster_.find(body);
    return character != nullptr ? character->build.solid(character->state.posture) : roster_.ragdolls.shape_of(body);
}

const LimbShapes* CharacterSystem::limbs_of(const Character& character) const {
    const auto found = character.def.ragdoll ? limb_shapes_.find(*character.def.ragdoll) : limb_shapes_.end();
    return found == limb_shapes_.end() ? nullptr : &found->second;
}

Posing CharacterSystem::posing_of(BodyId body) const {
    return {roster_.ragdolls.locomotion_of(roster_.all.at(body).state), core_.record_of(body).animation.value_or({})};
}

bool CharacterSystem::has_limbs(BodyId body) const {
    const Character* character = roster_.find(body);
    return character != nullptr && limbs_of(*character) != nullptr;
}

std::optional<RayHit> CharacterSystem::cast_ray(const WorldPoint& from, const Polar<Length>& path,
                                                const QueryFilter& filter,
                                                const std::function<bool(BodyId)>& is_passed) const {
    std::optional<RayHit> first;
    for (const auto& [id, character] : roster_.all) {
        const LimbShapes* limbs = limbs_of(character);
        const Pose pose = core_.dynamics().body(id).pose();
        if (limbs == nullptr || (is_passed && is_passed(id)) || !ray_near(pose, limbs->reach(), from, path)) continue;
        const Moment now{core_.tick() - (is_before_move_ ? 1 : 0), core_.settings().tick_rate};
        const auto hit = cast_ray_at(id, pose, posing_of(id), now, from, path, filter);
        if (hit && (!first || hit->distance < first->distance)) first = hit;
    }
    return first;
}

std::optional<RayHit> CharacterSystem::cast_ray_at(BodyId id, const Pose& pose, const Posing& posing,
                                                   const Moment& moment, const WorldPoint& from,
                                                   const Polar<Length>& path, const QueryFilter& filter) const {
    const Character& character = roster_.all.at(id);
    const LimbShapes* limbs = limbs_of(character);
    if (limbs == nullptr || id == filter.ignore || !filter.filter.meets(character.def.filter)) return std::nullopt;
    const std::optional<NearRay> ray = ray_near(pose, limbs->reach(), from, path);
    const std::optional<ShapeHit> hit =
        ray ? limbs->cast_ray(character.build.height, posing, moment, ray->local) : std::nullopt;
    if (!hit) return std::nullopt;
    const Body& body = core_.dynamics().body(id);
    return RayHit{{id, 0, ray->skipped + hit->distance, body.pose().to_world(hit->point),
                   rotate(body.basis, hit->normal), limbs->type().material},
                  limbs->type().limbs[hit->part].name};
}

std::optional<CharacterState> CharacterSystem::export_actor(BodyId body) const {
    const Character* character = roster_.find(body);
    if (character == nullptr || !character->state.is_on_foot()) return std::nullopt;
    CharacterState state = character->state;
    state.body = state.ground = state.load = BodyId::kNone;
    // A client has its own controls, and the intent is all that it needs of another's.
    state.played.reset();
    state.intent.aim.reset();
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
    release_load(core_, *character);
    const Body& body = core_.dynamics().body(id);
    CharacterState& state = character->state = imported;
    state.body = id;
    state.ground = state.load = BodyId::kNone;
    character->follow_tuning();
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

bool CharacterSystem::is_own_ground(const ContactInfo& contact) const {
    const auto stands_on = [this](BodyId body, BodyId other) {
        const Character* character = roster_.find(body);
        return character != nullptr && character->state.footing == Footing::kGrounded &&
               character->state.ground == other && !is_light(core_.dynamics().body(other), character->build);
    };
    return stands_on(contact.a, contact.b) || stands_on(contact.b, contact.a);
}

std::optional<Speed> CharacterSystem::crushing_speed(const SolvedContact& contact, const Blow& blow) const {
    // How far a body may press into it, once it has used all of its strength.
    constexpr Length kGive = 0.03_m;
    // It looks this far ahead for what will stop it, so that it goes down before it is inside either.
    constexpr Duration kNotice = 0.1_s;
    const Dynamics& dynamics = core_.dynamics();
    const Character& character = *blow.character;
    const CharacterState& state = character.state;
    const Body& other = dynamics.body(blow.by);
    if (!contact.capped || other.mass.mass < character.build.mass) return std::nullopt;
    const Speed speed = dot(other.velocity_at(contact.point_a) - state.carried_velocity, blow.direction);
    if (speed <= Speed{} || contact.separation - dynamics.timing().travel({speed}).x > -kGive) return std::nullopt;

    const Direction& push = blow.direction;
    const Direction way = abs(push.y) > 0.7_ratio ? push : direction_of(Direction{push.x, {}, push.z});
    const Convex& solid = *character.build.solid(state.posture)->children().front().convex;
    const std::optional<BodyHit> stop =
        dynamics.sweep({solid, {state.feet}, way, kGive + to<Length>(speed * kNotice), StartingOverlap::kHitIfClosing},
                       {character.def.filter, state.body});
    if (!stop || stop->body == other.id || dot(stop->normal, way) > -0.7_ratio) return std::nullopt;
    const Body& behind = dynamics.body(stop->body);
    const bool gives_way =
        behind.traits.source == Source::kCharacter || (is_light(behind, character.build) && stop->body != state.ground);
    return gives_way ? std::nullopt : std::optional(speed);
}

void CharacterSystem::move(Character& character, const Neighbourhood::Locate& locate) {
    CharacterState& state = character.state;
    if (state.is_down()) {
        roster_.ragdolls.follow_players(character.def, state);
        return roster_.ragdolls.follow(state);
    }
    if (state.vehicle != BodyId::kNone) return roster_.ride(character);
    walk(character, locate);
}

void CharacterSystem::walk(Character& character, const Neighbourhood::Locate& locate) {
    CharacterState& state = character.state;
    Dynamics& dynamics = core_.dynamics();
    std::vector<Tether> tethers;
    if (dynamics.body(state.body).is_tied()) tethers = tethers_of(dynamics, roster_.joints, character);
    spring_walker(dynamics, roster_.joints, tethers, character);
    const WalkReport report = walker_.walk(state, character.build, locate, tethers);
    state.velocity = to<Speed>(wide(offset_between(character.origin, state.feet)) / dynamics.timing().tick());
    pull_on_tethers(dynamics, roster_.joints, tethers, character);
    weigh_on_ground(character);
    if (report.landing) land(character, *report.landing);
    if (report.crusher == BodyId::kNone ||
        !roster_.crush(character, report.crushing_speed, core_.entity_of(report.crusher)))
        return;
    // Nothing can stop a kinematic body, so it would press the limbs through whatever is behind them.
    for (const BodyId limb : state.limbs) dynamics.add_link(limb, report.crusher, LinkKind::kJointWithoutContacts);
}

// Legs take a landing better than a body takes a blow, and beyond that they can always take their own jump.
void CharacterSystem::land(Character& character, const Landing& landing) {
    CharacterState& state = character.state;
    const CharacterType& type = character.build;
    const EntityId ground = core_.entity_of(landing.ground);
    if (landing.drop > LandingEvent::kSlowest)
        core_.emit(CharacterEvent{LandingEvent{core_.entity_of(state.body), ground, state.feet, landing.drop}});
    const auto braced = wide(type.knockdown_speed) * 5 / 3;
    const bool is_fall =
        wide(landing.drop) > square_root(braced * braced + wide(abs(core_.gravity().y)) * type.jump_height * 2);
    if ((!is_fall && landing.skid <= type.knockdown_speed) || !roster_.ragdolls.can_fall(character.def, state)) return;
    // Joints on its capsule move to its limbs from where the capsule is.
    roster_.publish(character);
    state.velocity = landing.velocity;
    roster_.fell(character, is_fall ? Felling{"fall", landing.drop, ground} : Felling{"tumble", landing.skid, ground});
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
