#include "sim/breakables/breakable_commands.h"

#include <algorithm>

#include "sim/breakables/breakable_edit.h"
#include "sim/breakables/breakable_hinges.h"
#include "sim/breakables/validation.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// Calls act(edit, carried) for each body that carries some of the groups, and commits each edit.
template <class Act>
void edit_carriers(BreakableStore& store, EntityId entity, std::span<const GroupIndex> groups, const Act& act) {
    CRUMPLE_ASSERT(std::is_sorted(groups.begin(), groups.end()));
    for (const BodyId body : store.core.bodies_of(entity)) {
        const std::optional<Carrier> carrier = store.carrier(body);
        std::vector<GroupIndex> carried;
        if (carrier) std::ranges::set_intersection(carrier->record.pieces, groups, std::back_inserter(carried));
        if (carried.empty()) continue;
        BreakableEdit edit(store, *carrier, {"command"});
        act(edit, carried);
        edit.commit();
    }
}

void delete_groups(BreakableStore& store, EntityId entity, std::span<const GroupIndex> groups) {
    edit_carriers(store, entity, groups, [](BreakableEdit& edit, std::span<const GroupIndex> carried) {
        for (const GroupIndex group : carried) edit.remove(group);
    });
}

void damage_groups(BreakableStore& store, const Instance& instance, std::span<const GroupIndex> groups, Tuning amount) {
    edit_carriers(store, instance.entity, groups, [&](BreakableEdit& edit, std::span<const GroupIndex> carried) {
        for (const GroupIndex group : carried) {
            const PaneHit hit{instance.blueprint().node(group).moments.centre};
            if (instance.blueprint().group(group).health > Tuning{}) {
                edit.damage(group, amount, hit);
            } else if (amount > Tuning{} && instance.blueprint().node(group).is_solid()) {
                edit.mark_damaged(group, hit);
            }
        }
    });
}

// They go back on the body that carries their parent, or else on the main one.
void restore_groups(BreakableStore& store, const Instance& instance, std::span<const GroupIndex> groups) {
    CRUMPLE_ASSERT(!groups.empty());
    const Blueprint& blueprint = instance.blueprint();
    const auto is_restored = [&](GroupIndex group) { return std::ranges::binary_search(groups, group); };
    if (std::ranges::any_of(instance.kind.movers, is_restored))
        refuse_input("only a repair restores an animated group");
    BodyId host = store.body_with(instance.entity, blueprint.group(groups.front()).parent);
    if (host == BodyId::kNone && blueprint.mover_of(groups.front()) == 0) host = store.core.main_body(instance.entity);
    if (host == BodyId::kNone) refuse_input("nothing is left to restore it to; repair the whole");

    for (const BodyId body : store.core.bodies_of(instance.entity)) {
        const std::optional<Carrier> carrier = store.carrier(body);
        if (!carrier || body == host) continue;
        BreakableEdit edit(store, *carrier, {"command"});
        edit.give_up(groups);
        edit.commit();
    }
    // An animated host can have fallen and been replaced, if its mount was among the groups.
    if (const std::optional<Carrier> carrier = store.carrier(host)) {
        BreakableEdit edit(store, *carrier, {"command"});
        edit.restore(groups);
        edit.commit();
    }
}

// The group's own latch, or with the root, all of them.
void unlatch_groups(BreakableStore& store, const Instance& instance, GroupIndex top) {
    const Blueprint& blueprint = instance.blueprint();
    if (top == 0 ? blueprint.hinged().empty() : !blueprint.group(top).hinge) refuse_input("it has no hinge");
    edit_carriers(store, instance.entity, top == 0 ? blueprint.hinged() : std::span<const GroupIndex>(&top, 1),
                  [&](BreakableEdit& edit, std::span<const GroupIndex> carried) {
                      for (const GroupIndex group : carried) edit.wear(severing({&blueprint.node(group).link, 1}));
                  });
}

void set_playing(BreakableStore& store, const Instance& instance, GroupIndex top, bool plays) {
    std::vector<GroupIndex> movers;
    std::ranges::set_intersection(instance.kind.movers, instance.blueprint().subtree(top), std::back_inserter(movers));
    if (movers.empty()) refuse_input("it has no animation");
    for (const GroupIndex mover : movers) store.catalogue.set_playing(instance.entity, mover, plays, store.core.tick());
}

Push push_on(const Body& body, GroupIndex group, const Direction& direction) {
    return {group, unrotate(body.basis, direction), body.is_dynamic() ? body.mass.mass : Mass{}};
}

}  // namespace

Instance require_instance(const BreakableStore& store, EntityId entity) {
    const std::optional<Instance> instance = store.instance(entity);
    if (!instance)
        refuse_input(store.def_of(entity) ? "the target still awaits its type" : "the target is not a breakable");
    return *instance;
}

void carry_out(BreakableStore& store, const Repair& repair) {
    const std::optional<Instance> instance = store.instance(repair.target);
    if (!instance) return;
    WorldCore& core = store.core;
    if (!core.has_room_for(1 + instance->kind.movers.size())) refuse_input("the world has no room for its bodies");
    const BodyId main = core.main_body(repair.target);
    const Pose pose =
        main != BodyId::kNone ? core.dynamics().body(main).pose() : core.find_entity(repair.target)->placement.pose;
    store.pool.erase(repair.target);
    const std::vector<BodyId> old_bodies = core.bodies_of(repair.target);
    store.build_whole(repair.target, {pose}, main);
    for (const BodyId body : old_bodies) {
        if (body != main) core.remove_body(body);
    }
}

void carry_out(BreakableStore& store, const GroupOperation& operation) {
    using enum GroupOperation::Action;
    const Instance instance = require_instance(store, operation.target);
    const GroupIndex top = operation.group.empty() ? 0 : instance.blueprint().find(operation.group);
    require_within(operation.amount, {}, limits::kHealth, "damage must be from 0 to 30,000");
    if (operation.action == kRestore && top == 0) return carry_out(store, Repair{operation.target});
    if (operation.action == kStart || operation.action == kStop)
        return set_playing(store, instance, top, operation.action == kStart);
    if (operation.action == kDamage ? !instance.takes_damage() : !instance.can_break()) {
        refuse_input("the target's flags forbid it");
    }
    if (!store.can_disturb(operation.target)) refuse_input("the pool of disturbed breakables is full in this tick");

    const std::vector<GroupIndex> groups = instance.blueprint().subtree(top);
    switch (operation.action) {
        case kBreakOff:
            tear_off(store, instance.entity, top, {"command"});
            return edit_carriers(
                store, operation.target, groups,
                [](BreakableEdit& edit, std::span<const GroupIndex> carried) { edit.break_off(carried); });
        case kDelete:
            return delete_groups(store, operation.target, groups);
        case kDamage:
            return damage_groups(store, instance, groups, operation.amount);
        case kRestore:
            return restore_groups(store, instance, groups);
        case kUnlatch:
            return unlatch_groups(store, instance, top);
        case kStart:
        case kStop:
            break;
    }
}

void carry_out(BreakableStore& store, const SetBreakableFlags& change) {
    if (store.def_of(change.target) == nullptr) refuse_input("the target is not a breakable");
    store.catalogue.set_flags(change);
    for (const BodyId body : store.core.bodies_of(change.target)) {
        const std::optional<Carrier> carrier = store.carrier(body);
        if (!carrier || carrier->record.pieces.empty()) continue;
        const BodyRecord& record = store.core.record_of(body);
        const Motion free = change.flags.no_activation ? Motion::kStatic : Motion::kDynamic;
        const bool is_main = record.part.empty();
        store.update_body(*carrier, body, carrier->record, is_main && !carrier->anchors.any() ? free : record.motion,
                          is_main);
    }
    retune_hinges(store, change.target);
}

void carry_out(BreakableStore& store, const AddBreakableType& addition) {
    WorldCore& core = store.core;
    store.catalogue.require_new_name(addition.name);
    BreakableType type = *addition.type;
    const std::vector<std::string>& known = core.settings().surfaces;
    for (Substance& substance : type.substances) {
        const auto own = static_cast<std::size_t>(substance.material.surface);
        const auto found =
            own < addition.surfaces.size() ? std::ranges::find(known, addition.surfaces[own]) : known.end();
        substance.material.surface = static_cast<SurfaceId>(found != known.end() ? found - known.begin() : 0);
    }
    const BreakableKind trial(type);
    std::vector<EntityId> waiting;
    for (const auto& [entity, record] : core.structure().entities()) {
        const auto* def = record.def.kind.get_if<BreakableDef>();
        if (def == nullptr || def->awaits != addition.name) continue;
        trial.blueprint.require_fit(def->anchors);
        waiting.push_back(entity);
    }
    if (!core.has_room_for(waiting.size() * trial.movers.size())) refuse_input("the world has no room for its bodies");
    store.catalogue.name_type(addition.name, core.add_asset({std::move(type)}));
    for (const EntityId entity : waiting) {
        const BodyId main = core.main_body(entity);
        if (main != BodyId::kNone) store.build_whole(entity, {core.dynamics().body(main).pose()}, main);
    }
}

void strike_breakable(BreakableStore& store, StressMonitor& stress, const Impact& impact) {
    if (!store.instance(impact.target)) return;
    const Dynamics& dynamics = store.core.dynamics();
    std::optional<BodyHit> nearest;
    for (const BodyId body : store.core.bodies_of(impact.target)) {
        // One that is empty, or whose pieces all wait to come off, collides with nothing.
        if (dynamics.body(body).traits.filter.layers == 0) continue;
        const BodyHit hit = dynamics.nearest_surface(body, impact.point);
        if (!nearest || hit.distance < nearest->distance) nearest = hit;
    }
    if (!nearest) return;
    const Body& body = dynamics.body(nearest->body);
    const Offset point = body.pose().to_local(nearest->point);
    const Impulse impulse = Impact::kImpulsePerSpeedSquared * impact.speed * impact.speed *
                            store.catalogue.scale_of(Source::kObject, {}) *
                            store.instance(impact.target)->blueprint().group(nearest->part).scale_of(Source::kObject);
    BreakableEdit edit(store, *store.carrier(nearest->body), {"command", impact.by});
    edit.strike(push_on(body, nearest->part, impact.direction), point, impulse);
    edit.damage(nearest->part, impulse, {point});
    edit.commit();
    stress.take_blow(nearest->body, nearest->part, nearest->point, along(impact.direction, impulse));
}

// The bonds hold what they can of the impulse, and the rest drives the piece that was hit.
void shoot_breakable(BreakableStore& store, StressMonitor& stress, const Shot& shot, const BodyHit& hit,
                     const Direction& direction) {
    CRUMPLE_ASSERT(store.carrier(hit.body).has_value());
    Dynamics& dynamics = store.core.dynamics();
    const Carrier carrier = *store.carrier(hit.body);
    const Offset point = dynamics.body(hit.body).pose().to_local(hit.point);
    const Tuning world_scale = store.catalogue.scale_of(shot.source, {});
    const Tuning scale = world_scale * carrier.blueprint().group(hit.part).scale_of(shot.source);
    const Falloff falloff{point, {}, shot.radius};
    const std::vector<GroupIndex> groups = carrier.record.pieces;

    store.emit_effect(carrier, {&hit.part, 1}, &GroupEffects::on_collision, hit.point);
    BreakableEdit edit(store, carrier, cause_of(shot.source, shot.by));
    const Push push = push_on(dynamics.body(hit.body), hit.part, direction);
    const Impulse impulse = shot.impulse * scale;
    const bool has_chipped = shot.source == Source::kWeapon && edit.chip(push, impulse);
    const Impulse held = has_chipped ? impulse : edit.strike(push, point, impulse);
    if (shot.radius > Length{}) {
        edit.wear(blast_damage(edit.graph(), falloff,
                               shot.impulse * world_scale / (wide(shot.radius) * shot.radius * kPi), shot.source));
    }
    for (const GroupIndex group : groups) {
        // The boxes of neighbouring pieces overlap.
        if (group != hit.part && shot.radius == Length{}) continue;
        const Number share = group == hit.part ? 1_number : falloff.at(carrier.blueprint().node(group).bounds);
        edit.damage(group, share * shot.damage * carrier.blueprint().group(group).scale_of(shot.source), {point});
    }
    const Impulse passed_on = scale > Tuning{} ? std::min(shot.impulse, held / scale) : shot.impulse;
    dynamics.apply_impulse(hit.body, along(direction, passed_on), hit.point);
    edit.commit();
    stress.take_blow(hit.body, hit.part, hit.point, along(direction, held));
    if (const BodyId piece = store.body_with(carrier.entity, hit.part); piece != BodyId::kNone) {
        dynamics.apply_impulse(piece, along(direction, shot.impulse - passed_on), hit.point);
    }
}

}  // namespace crumple::sim
