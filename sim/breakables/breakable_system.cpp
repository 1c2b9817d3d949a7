#include "sim/breakables/breakable_system.h"

#include "sim/breakables/breakable_blast.h"
#include "sim/breakables/breakable_commands.h"
#include "sim/breakables/breakable_hinges.h"
#include "sim/breakables/breakable_restore.h"
#include "sim/breakables/breakable_upkeep.h"
#include "sim/breakables/buried_parts.h"
#include "sim/breakables/reinforcement.h"
#include "sim/breakables/sockets.h"
#include "sim/breakables/structures.h"
#include "sim/breakables/waiting_breaks.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {

BreakableSystem::BreakableSystem(WorldCore& core, JointSet& joints)
    : store_(core, joints), contacts_(store_), stress_(store_), builder_(store_) {}

void BreakableSystem::add_asset(AssetId id, const Asset& asset) {
    const auto* type = asset.content.get_if<BreakableType>();
    if (type == nullptr) return;
    for (const Substance& substance : type->substances) {
        if (static_cast<std::size_t>(substance.material.surface) >= store_.core.settings().surfaces.size()) {
            refuse_input("a preset's surface is not one of the world's");
        }
    }
    store_.catalogue.add(id, *type);
}

void BreakableSystem::check_spawn(const EntityDef& entity) const {
    const auto& def = entity.kind.get<BreakableDef>();
    check_breakable(store_, def);
    const std::optional<AssetId> type = store_.catalogue.type_of(def);
    if (type && !store_.core.has_room_for(1 + store_.catalogue.find(*type)->movers.size())) {
        refuse_input("the world has no room for its bodies");
    }
}

void BreakableSystem::spawn(EntityId entity, const EntityDef& def) {
    store_.build_whole(entity, def.placement, BodyId::kNone);
}

void BreakableSystem::forget_body(BodyId body) {
    drop_own_joints(store_.joints, body, {});
    store_.note_lost_support(body);
    store_.drop_junctions(body, {});
    stress_.forget_body(body);
    store_.driven.erase(body);
    store_.forget_limits(body);
}

void BreakableSystem::forget_entity(EntityId entity) {
    if (store_.anchorages.find(entity) != nullptr) {
        store_.unjoin(entity);
        store_.anchorages.put({entity});
    }
    store_.pool.erase(entity);
    store_.catalogue.forget(entity);
    store_.shards.forget(entity);
}

// Between steps only a PartialWorld changes, and what leaves that is still there in the whole one.
void BreakableSystem::begin_step() { store_.changes = {}; }

void BreakableSystem::finish_loading() {
    builder_.build_all();
    store_.changes = {};
}

void BreakableSystem::apply(const Command& command) {
    std::visit(Overloaded{[this](const BreakableCommand& own) {
                              std::visit([this](const auto& action) { run(action); }, own);
                          },
                          [this](const auto& action) { run(action); }},
               command.action);
}

bool BreakableSystem::take_shot(const Shot& shot, const BodyHit& hit, const Direction& direction) {
    if (!store_.carrier(hit.body)) return false;
    shoot_breakable(store_, stress_, shot, hit, direction);
    return true;
}

void BreakableSystem::before_step() {
    builder_.build_all();
    for (const BodyId body : store_.driven) drive(store_, body);
    rams_.break_ahead(store_);
}

void BreakableSystem::adjust(const ContactInfo& contact, ContactRules& rules) { contacts_.adjust(contact, rules); }

bool BreakableSystem::after_solve(std::span<const SolvedContact> contacts, int round) {
    return contacts_.after_solve(contacts, round);
}

void BreakableSystem::after_step(std::span<const SolvedContact> contacts) {
    contacts_.after_step(contacts);
    contacts_.bear_joints();
    follow_hinges(store_);
    stress_.after_step(contacts);
    settle_structures(store_);
    release_waiting_breaks(store_);
    stress_.follow_structures();
    follow_reinforcement(store_);
    hand_over_debris(store_);
    follow_sockets(store_);
    remove_buried_parts(store_);
    update_detail(store_);
    make_room(store_, stress_);
    store_.pool.rehash();
}

void BreakableSystem::bear(BodyId source, const BodyHit& place, const Vec3<Force>& force) {
    stress_.bear(place.body, place.part, source, place.point, force);
}

std::uint64_t BreakableSystem::hash() const {
    return hash_of(store_.catalogue.hash(), store_.pool.hash() + stress_.hash() + store_.anchorages.hash()) +
           store_.queue.hash();
}

void BreakableSystem::check_invariants() const {
    store_.catalogue.check_invariants();
    store_.pool.check_invariants();
    stress_.check_invariants();
    store_.anchorages.check_invariants();
    CRUMPLE_INVARIANT(store_.debris.empty(), "debris has outlasted its step");
    for (const BodyId body : store_.driven)
        CRUMPLE_INVARIANT(store_.carrier(body).has_value(), "an animated body is no breakable's");
    for (const auto& [entity, wreck] : store_.pool.wrecks())
        CRUMPLE_INVARIANT(store_.instance(entity).has_value(), "a wreck is no breakable's");
    const std::pair now{store_.core.structure().checksum(), store_.pool.hash()};
    if (now != checked_pieces_) check_pieces(store_);
    checked_pieces_ = now;
}

const BreakablesSetup& BreakableSystem::setup() const { return store_.catalogue.setup(); }

BreakablesState BreakableSystem::save() const {
    BreakablesState state{setup(), {}, stress_.save()};
    for (const auto& [entity, wreck] : store_.pool.wrecks()) state.wrecks.push_back(wreck);
    state.waiting.assign(store_.queue.entries().begin(), store_.queue.entries().end());
    store_.anchorages.save(state);
    return state;
}

void BreakableSystem::restore(const BreakablesState& state, std::span<const Joint> joints) {
    restore_breakables(store_, state);
    stress_.restore(state.loaded);
    check_hinges(store_, joints);
    check_bars(store_, joints);
    restore_waiting_breaks(store_, state.waiting);
}

SharedShape BreakableSystem::shape_of(BodyId body) const { return store_.shape_of(body); }

void BreakableSystem::import_records(EntityId entity, std::span<const BodyRecord> records) {
    import_breakable(store_, entity, records);
}

template <class Action>
void BreakableSystem::run(const Action& action) {
    if constexpr (requires { carry_out(store_, action); }) carry_out(store_, action);
}

void BreakableSystem::run(const Teleport& teleport) {
    store_.note_lost_support(store_.core.main_body(teleport.target));
    if (store_.standing(teleport.target)) store_.reanchor(teleport.target);
}

void BreakableSystem::run(const Impact& impact) { strike_breakable(store_, stress_, impact); }

void BreakableSystem::run(const Explode& explode) { blast_breakables(store_, stress_, explode); }

void BreakableSystem::run(const Repair& repair) {
    carry_out(store_, repair);
    stress_.recheck(repair.target);
}

void BreakableSystem::run(const GroupOperation& operation) {
    carry_out(store_, operation);
    if (operation.action == GroupOperation::Action::kRestore) stress_.recheck(operation.target);
}

void BreakableSystem::run(const SetPlayers& players) { store_.catalogue.set_players(players.entities); }

void BreakableSystem::run(const CapBreaks& change) { store_.catalogue.set_cap(change.cap); }

void BreakableSystem::run(const TuneBreaking& change) { tune(change.tuning); }

void BreakableSystem::run(const TunePreset& change) { tune(change); }

void BreakableSystem::run(const ResetPreset& reset) { tune(reset); }

// What nobody has touched is checked too, since it now weighs more or less.
void BreakableSystem::run(const SetGravity& /*change*/) {
    for (const auto& [entity, record] : store_.core.structure().entities()) {
        if (store_.standing(entity)) stress_.ask_for_check(entity);
    }
    stress_.recheck_all();
}

template <class Change>
void BreakableSystem::tune(const Change& change) {
    store_.catalogue.tune(change);
    store_.forget_limits();
    stress_.recheck_all();
    for (const auto& [entity, wreck] : store_.pool.wrecks()) {
        store_.pool.schedule_load(entity, store_.core.tick());
        retune_hinges(store_, entity);
    }
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_TYPE(crumple::sim::BreakablesState);
