#include "sim/breakables/breakable_store.h"

#include <algorithm>

#include "sim/breakables/animation.h"
#include "sim/breakables/assemble.h"
#include "sim/breakables/breakable_hinges.h"
#include "sim/breakables/stress_verdict.h"
#include "sim/joints/joint_ends.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// A loose piece that can neither break further nor be damaged needs no more than any other body.
bool needs_watching(const Instance& instance, const PiecesRecord& record, Motion motion) {
    if (motion != Motion::kDynamic || record.pieces.size() > 1 || instance.flags.sustained_contacts) return true;
    const Group& group = instance.blueprint().group(record.pieces.front());
    return group.health > Tuning{} || group.flags != GroupFlags{} ||
           (group.effects && !group.effects->on_collision.empty());
}

BodyRecord record_for(const Instance& instance, PiecesRecord pieces, Mass mass, bool is_main) {
    CRUMPLE_ASSERT(is_main || !pieces.pieces.empty());
    CRUMPLE_ASSERT(std::is_sorted(pieces.pieces.begin(), pieces.pieces.end()));
    CRUMPLE_ASSERT(
        std::includes(pieces.pieces.begin(), pieces.pieces.end(), pieces.damaged.begin(), pieces.damaged.end()));
    BodyRecord record{.entity = instance.entity, .mass = mass};
    if (!is_main) record.part = instance.blueprint().name_of(pieces.pieces.front());
    pieces.type = instance.awaited;
    if (!is_main || !instance.kind.movers.empty() || pieces != instance.kind.whole) record.pieces = std::move(pieces);
    return record;
}

}  // namespace

std::vector<GroupIndex> Carrier::attached_groups() const {
    std::vector<GroupIndex> groups;
    std::ranges::set_difference(record.pieces, record.waiting, std::back_inserter(groups));
    return groups;
}

bool can_support(const Body& body) { return body.is_static() && !body.traits.sensor && body.traits.filter.layers != 0; }

BreakableStore::BreakableStore(WorldCore& world, JointSet& joint_set)
    : core(world),
      joints(joint_set),
      catalogue(world.settings().breaking),
      pool(world.settings().breaking.pool),
      empty_shape_(std::make_shared<const Shape>(ShapeDef{SphereDef{0.01_m}})) {}

const BreakableDef* BreakableStore::def_of(EntityId entity) const {
    const EntityDef* def = core.find_entity(entity);
    return def != nullptr ? def->kind.get_if<BreakableDef>() : nullptr;
}

std::optional<Instance> BreakableStore::instance(EntityId entity) const { return instance(entity, def_of(entity)); }

std::optional<Instance> BreakableStore::instance(EntityId entity, const BreakableDef* def) const {
    const std::optional<AssetId> type = def != nullptr ? catalogue.type_of(*def) : std::nullopt;
    if (!type) return std::nullopt;
    CRUMPLE_ASSERT(catalogue.find(*type) != nullptr);
    return Instance{entity, *catalogue.find(*type), def->anchors, catalogue.flags_of(entity, *def),
                    def->awaits.empty() ? std::nullopt : type};
}

std::optional<Carrier> BreakableStore::carrier(BodyId body) const {
    const BodyRecord* record = core.find_record(body);
    if (record == nullptr) return std::nullopt;
    const std::optional<Instance> owner = instance(record->entity, core.def_of(body).kind.get_if<BreakableDef>());
    if (!owner) return std::nullopt;
    return Carrier{*owner, body, record->pieces ? *record->pieces : owner->kind.whole};
}

BodyId BreakableStore::body_with(EntityId entity, GroupIndex group) const {
    for (const BodyId body : core.bodies_of(entity)) {
        if (carrier(body)->carries(group)) return body;
    }
    return BodyId::kNone;
}

std::vector<BodyId> BreakableStore::hosts_of(const Instance& instance) const {
    std::vector<BodyId> hosts(instance.blueprint().size(), BodyId::kNone);
    for (const BodyId body : core.bodies_of(instance.entity)) {
        const BodyRecord& record = core.record_of(body);
        for (const GroupIndex group : (record.pieces ? *record.pieces : instance.kind.whole).pieces)
            hosts[group] = body;
    }
    return hosts;
}

std::optional<Carrier> BreakableStore::standing(EntityId entity) const {
    std::optional<Carrier> found = carrier(core.main_body(entity));
    const bool stands = found && found->anchors.any() && !found->record.pieces.empty() &&
                        core.record_of(found->body).motion == Motion::kStatic;
    return stands ? found : std::nullopt;
}

bool BreakableStore::are_one_structure(EntityId a, EntityId b) const {
    if (a == b) return true;
    const Anchorage* first = anchorages.find(a);
    const Anchorage* second =
        first != nullptr && first->state.structure != EntityId::kNone ? anchorages.find(b) : nullptr;
    return second != nullptr && second->state.structure == first->state.structure;
}

Mass BreakableStore::structure_mass_of(const Instance& instance) const {
    const Anchorage* anchorage = anchorages.find(instance.entity);
    return std::max(instance.kind.whole_mass.mass, anchorage != nullptr ? anchorage->state.structure_mass : Mass{});
}

SupportGraph BreakableStore::graph_of(const Carrier& carrier) const {
    const Wreck* wreck = pool.find(carrier.entity);
    return {carrier.blueprint(),
            carrier.record.pieces,
            carrier.anchors,
            carrier.kind.resistances,
            wreck != nullptr ? std::span<const Wear>(wreck->wear) : std::span<const Wear>{},
            catalogue.setup().tuning.strength,
            carrier.kind.clusters(wreck != nullptr ? wreck->detail : detail_wanted(carrier.entity)),
            anchorages.find(carrier.entity)};
}

bool BreakableStore::wear_junction(const JunctionSide& side, Number share) {
    if (!side.holds()) return false;
    anchorages.change(side, worn_by(side.junction->wear, share), side.junction->stretch);
    for (const JunctionEnd& end : side.junction->ends) {
        forget_limits(core.main_body(end.entity));
        if (is_notable(side.junction->wear)) (side.holds() ? changes.strained : changes.undermined).insert(end.entity);
        if (!side.holds()) changes.altered.insert(end.entity);
    }
    return !side.holds();
}

void BreakableStore::unjoin(EntityId entity) {
    changes.reanchored.insert(entity);
    for (const EntityId other : anchorages.unjoin(entity)) {
        anchorages.number(other, instance(other)->blueprint());
        forget_limits(core.main_body(other));
        changes.reanchored.insert(other);
        changes.undermined.insert(other);
        changes.altered.insert(other);
    }
}

void BreakableStore::note_lost_support(BodyId id) {
    const Body& body = core.dynamics().body(id);
    if (can_support(body)) changes.lost_supports.push_back({core.entity_of(id), body.shape, body.pose()});
}

void BreakableStore::drop_junctions(BodyId body, std::span<const GroupIndex> groups_left) {
    const BodyRecord& record = core.record_of(body);
    const Anchorage* anchorage = record.part.empty() ? anchorages.find(record.entity) : nullptr;
    if (anchorage == nullptr || anchorage->sides.empty()) return;
    changes.undermined.insert(record.entity);
    for (const JunctionSide& side : anchorage->sides) {
        if (!std::ranges::binary_search(groups_left, side.edge.a)) wear_junction(side, 1_number);
    }
}

void BreakableStore::reanchor(EntityId entity) {
    if (!def_of(entity)->anchors.any()) return;
    AnchorageState state = anchorages.state_of(entity);
    state.footings.clear();
    anchorages.put(std::move(state));
    changes.unbuilt.insert(entity);
}

Impulse BreakableStore::limit_of(const Carrier& carrier, const Push& push) {
    CRUMPLE_ASSERT(carrier.carries(push.group));
    constexpr std::size_t kMostRemembered = 16'384;
    if (limit_count_ == kMostRemembered) forget_limits();
    const Wreck* wreck = pool.find(carrier.entity);
    const Detail detail = wreck != nullptr ? wreck->detail : detail_wanted(carrier.entity);
    const std::tuple key{push.group, push.direction, push.lasting > Duration{}, detail};
    std::vector<Limit>& known = limits_.open(carrier.body);
    const auto place = std::ranges::lower_bound(known, key, {}, &Limit::push);
    if (place != known.end() && place->push == key) return place->impulse;
    ++limit_count_;
    return known.insert(place, {key, weakest_hold(graph_of(carrier), push).impulse})->impulse;
}

void BreakableStore::forget_limits() {
    limits_.clear();
    limit_count_ = 0;
}

void BreakableStore::forget_limits(BodyId body) {
    if (const std::vector<Limit>* known = limits_.find(body)) limit_count_ -= known->size();
    limits_.erase(body);
}

Wreck& BreakableStore::disturb(const Instance& instance) {
    if (pool.find(instance.entity) == nullptr) {
        Wreck wreck = implied_wreck(instance);
        wreck.detail = detail_wanted(instance.entity);
        pool.add(std::move(wreck));
    }
    Wreck& wreck = pool.change(instance.entity);
    wreck.disturbed = core.tick();
    return wreck;
}

Wreck BreakableStore::implied_wreck(const Instance& instance) const {
    const Blueprint& blueprint = instance.blueprint();
    Wreck wreck{.entity = instance.entity, .damage = std::vector<Tuning>(blueprint.size())};
    const std::vector<BodyId> owners = hosts_of(instance);
    for (const BodyId body : core.bodies_of(instance.entity)) {
        for (const GroupIndex group : carrier(body)->record.damaged)
            wreck.damage[group] = blueprint.group(group).health / 2;
    }
    for (const Edge& edge : blueprint.edges()) {
        const BodyId owner = owners[edge.a];
        const bool is_whole =
            owner != BodyId::kNone &&
            (edge.b == kWorld ? core.record_of(owner).motion != Motion::kDynamic : owner == owners[edge.b]);
        wreck.wear.push_back(is_whole ? 0 : kBroken);
    }
    return wreck;
}

void BreakableStore::emit_effect(const Instance& instance, std::span<const GroupIndex> groups,
                                 std::string GroupEffects::* trigger, const WorldPoint& point) {
    for (const GroupIndex group : groups) {
        const std::optional<GroupEffects>& effects = instance.blueprint().group(group).effects;
        if (effects && !((*effects).*trigger).empty())
            return core.emit(EffectEvent{instance.entity, group, (*effects).*trigger, point});
    }
}

BodyId BreakableStore::body_of_player(std::size_t index) const {
    const std::vector<EntityId>& players = catalogue.setup().players;
    player_bodies_.resize(players.size(), BodyId::kNone);
    BodyId& body = player_bodies_[index];
    const BodyRecord* record = core.find_record(body);
    if (record == nullptr || record->entity != players[index] || !record->part.empty())
        body = core.main_body(players[index]);
    return body;
}

std::optional<Length> BreakableStore::distance_to_players(EntityId entity, Length near_enough) const {
    if (catalogue.setup().players.empty()) return std::nullopt;
    std::optional<Aabb> box;
    for (const BodyId body : core.bodies_of(entity)) {
        const Aabb bounds = core.dynamics().body(body).bounds();
        box = box.value_or(bounds).merged(bounds);
    }
    std::optional<Length> nearest;
    for (std::size_t player = 0; player < catalogue.setup().players.size(); ++player) {
        const BodyId body = body_of_player(player);
        if (body == BodyId::kNone || !box) continue;
        const Offset place = to<Length>(core.dynamics().body(body).centre);
        const Offset gap = place - lowest(highest(place, box->low), box->high);
        if (nearest && largest_component(gap) > *nearest) continue;
        const Length distance = length(gap);
        nearest = std::min(nearest.value_or(distance), distance);
        if (*nearest <= near_enough) break;
    }
    return nearest;
}

Detail BreakableStore::detail_wanted(EntityId entity) const {
    const BreakSettings& settings = core.settings().breaking;
    const Length distance = distance_to_players(entity, settings.medium_distance).value_or(Length{});
    if (distance <= settings.medium_distance) return Detail::kHigh;
    return distance <= settings.low_distance ? Detail::kMedium : Detail::kLow;
}

void BreakableStore::build_whole(EntityId entity, const Placement& placement, BodyId main) {
    const std::optional<Instance> built = instance(entity);
    if (!built) return add_empty_body(entity, placement.pose);
    reanchor(entity);
    const BreakableKind& kind = built->kind;
    const Motion motion = built->anchors.any() || built->flags.no_activation ? Motion::kStatic : Motion::kDynamic;
    if (main != BodyId::kNone) {
        update_body(*built, main, kind.whole, motion, true);
    } else {
        BodySpec spec = spec_of(*built, kind.whole, motion);
        spec.placement = motion == Motion::kDynamic ? placement : Placement{placement.pose};
        core.add_body(spec, record_for(*built, kind.whole, kind.whole_mass.mass, true));
    }
    for (const GroupIndex mover : kind.movers) {
        const Pose pose =
            animated_pose(*kind.blueprint.group(mover).animation, placement.pose,
                          catalogue.animation_tick(entity, mover, core.tick()), core.settings().tick_rate);
        driven.insert(add_part(*built, {kind.blueprint.subtree(mover)}, Motion::kKinematic, {pose}));
    }
}

void BreakableStore::add_empty_body(EntityId entity, const Pose& pose) {
    BodySpec spec = empty_spec();
    spec.placement.pose = pose;
    core.add_body(spec, {.entity = entity, .pieces = PiecesRecord{}});
}

void BreakableStore::remove_body(BodyId body) {
    const EntityId entity = core.entity_of(body);
    core.remove_body(body);
    if (core.bodies_of(entity).empty()) add_empty_body(entity, core.find_entity(entity)->placement.pose);
}

BodyId BreakableStore::add_part(const Instance& instance, PiecesRecord record, Motion motion,
                                const Placement& placement) {
    CRUMPLE_ASSERT(!record.pieces.empty());
    BodySpec spec = spec_of(instance, record, motion);
    spec.placement = placement;
    return core.add_body(spec, record_for(instance, std::move(record), spec.mass.mass, false));
}

void BreakableStore::update_body(const Instance& instance, BodyId body, PiecesRecord record, Motion motion,
                                 bool is_main) {
    CRUMPLE_ASSERT(core.record_of(body).entity == instance.entity);
    const BodySpec spec = record.pieces.empty() ? empty_spec() : spec_of(instance, record, motion);
    note_lost_support(body);
    if (motion == Motion::kStatic) drop_junctions(body, Carrier{instance, body, record}.attached_groups());
    drop_own_joints(joints, body, record.pieces);
    drop_joint_ends(joints, body, record.pieces);
    core.dynamics().reshape(body, spec.shape, spec.traits, spec.mass);
    core.dynamics().set_watched(body, spec.watched);
    BodyRecord updated = record_for(instance, std::move(record), spec.mass.mass, is_main);
    updated.id = body;
    core.update_record(std::move(updated));
    forget_limits(body);
}

SharedShape BreakableStore::shape_of(BodyId body) const {
    const BodyRecord& record = core.record_of(body);
    if (def_of(record.entity) == nullptr) return nullptr;
    const std::optional<Carrier> found = carrier(body);
    return found && !found->record.pieces.empty() ? shape_of(*found, found->record, record.motion) : empty_shape_;
}

SharedShape BreakableStore::shape_of(const Instance& instance, const PiecesRecord& record, Motion motion) const {
    SharedShape shape = uncracked_shape_of(instance, record, motion);
    if (record.panes.empty() || shape == empty_shape_) return shape;
    SharedShape holed =
        shards.with_holes(shape, instance.entity, *def_of(instance.entity), instance.blueprint(), record);
    if (holed) return holed;
    // A loose pane must keep something to land on.
    return motion == Motion::kDynamic ? shape : empty_shape_;
}

SharedShape BreakableStore::uncracked_shape_of(const Instance& instance, const PiecesRecord& record,
                                               Motion motion) const {
    const BreakableKind& kind = instance.kind;
    if (!record.waiting.empty() && motion != Motion::kDynamic) {
        // So that what broke them goes on through.
        std::vector<GroupIndex> standing;
        std::ranges::set_difference(record.pieces, record.waiting, std::back_inserter(standing));
        const auto is_solid = [&](GroupIndex group) { return kind.blueprint.node(group).is_solid(); };
        return std::ranges::any_of(standing, is_solid) ? assemble(kind.blueprint, standing, record.damaged)
                                                       : empty_shape_;
    }
    const Wreck* wreck = pool.find(instance.entity);
    const bool is_whole = record.pieces == kind.whole.pieces;
    if (is_whole && record.damaged.empty()) return kind.whole_shape;
    if (is_whole || motion != Motion::kDynamic) return assemble(kind.blueprint, record.pieces, record.damaged);
    return assemble_loose(kind.blueprint, record.pieces, record.damaged,
                          kind.clusters(wreck != nullptr ? wreck->detail : Detail::kHigh), record.is_clear);
}

BodySpec BreakableStore::spec_of(const Instance& instance, const PiecesRecord& record, Motion motion) const {
    const BreakableKind& kind = instance.kind;
    const bool is_whole = record.pieces == kind.whole.pieces;
    const SharedShape shape = shape_of(instance, record, motion);
    const Filter filter = shape == empty_shape_ ? empty_spec().traits.filter : Filter{};
    return {.shape = shape,
            .traits = {.motion = motion,
                       .material = material_of(kind.blueprint, record.pieces),
                       .filter = filter,
                       .rubble = motion == Motion::kDynamic && (!is_whole || instance.anchors.any())},
            .mass = is_whole ? kind.whole_mass : kind.blueprint.mass_of(record.pieces),
            .watched = needs_watching(instance, record, motion)};
}

BodySpec BreakableStore::empty_spec() const {
    return {.shape = empty_shape_, .traits = {.motion = Motion::kStatic, .filter = {.layers = 0, .mask = 0}}};
}

}  // namespace crumple::sim
