#include "sim/breakables/breakable_restore.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

template <class List, class Key = std::identity>
bool is_strictly_rising(const List& list, Key key = {}) {
    return std::ranges::adjacent_find(list, std::greater_equal{}, key) == list.end();
}

using GroupSet = std::bitset<limits::kGroups>;

void check_record(const Carrier& carrier, Motion motion, GroupSet& carried) {
    const Blueprint& blueprint = carrier.blueprint();
    const PiecesRecord& record = carrier.record;
    require(is_strictly_rising(record.pieces) && is_strictly_rising(record.damaged) &&
                is_strictly_rising(record.panes, &PaneRecord::group) &&
                std::ranges::includes(record.pieces, record.damaged),
            "the snapshot has a breakable with pieces out of order");
    require(is_strictly_rising(record.waiting) && std::ranges::includes(record.pieces, record.waiting),
            "the snapshot has a breakable with waiting pieces that it does not carry");
    bool is_solid = false;
    for (const GroupIndex group : record.pieces) {
        require(group < blueprint.size() && !carried[group],
                "the snapshot has a breakable with a piece that is unknown or in two bodies");
        carried[group] = true;
        is_solid = is_solid || blueprint.node(group).is_solid();
    }
    require(is_solid || (record.pieces.empty() && motion == Motion::kStatic),
            "the snapshot has a breakable with a body without a shape");
    if (motion == Motion::kDynamic) {
        require(largest_component(blueprint.bounds_of(record.pieces).size()) <= limits::kMaxMovingSize,
                "the snapshot has a breakable with too long a piece");
    }
    for (const PaneRecord& pane : record.panes) {
        require(pane.group < blueprint.size() && pane.hits.size() <= PaneRecord::kMaxHits,
                "the snapshot has a breakable with an impossible pane");
        for (const PaneHit& hit : pane.hits) require_near_origin(hit.point);
    }
}

void check_wreck(const BreakableStore& store, const Wreck& wreck) {
    const std::optional<Instance> instance = store.instance(wreck.entity);
    require(instance && store.pool.find(wreck.entity) == nullptr,
            "the snapshot has a breakable with damage that is not its own");
    const Blueprint& blueprint = instance->blueprint();
    require(wreck.wear.size() == blueprint.edges().size() && wreck.damage.size() == blueprint.size(),
            "the snapshot has a breakable with damage of the wrong size");
    check_factors(wreck.stretches, blueprint.edges().size());
    require(wreck.disturbed >= 0 && wreck.load_due >= 0,
            "the snapshot has a breakable with damage from before the world began");
    for (GroupIndex group = 0; group < static_cast<GroupIndex>(blueprint.size()); ++group) {
        require(wreck.damage[group] >= Tuning{} && wreck.damage[group] <= blueprint.group(group).health,
                "the snapshot has a breakable with impossible health");
    }
}

void check_bonds(const Carrier& carrier, const Wreck& wreck) {
    const Blueprint& blueprint = carrier.blueprint();
    for (const GroupIndex group : carrier.record.pieces) {
        for (const EdgeIndex edge : blueprint.node(group).edges) {
            const GroupIndex other = blueprint.edges()[edge].other(group);
            require(other == kWorld || wreck.wear[edge] == kBroken || carrier.carries(other),
                    "the snapshot has a breakable with a bond between two bodies");
        }
    }
}

void check_anchorage(const BreakableStore& store, const AnchorageState& state) {
    const std::optional<Instance> instance = store.instance(state.entity);
    require(instance && store.anchorages.find(state.entity) == nullptr,
            "the snapshot has an anchorage that is no breakable's");
    const Blueprint& blueprint = instance->blueprint();
    const auto is_footing = [&](const PartialFooting& footing) {
        return footing.edge < blueprint.edges().size() && blueprint.edges()[footing.edge].b == kWorld &&
               (!footing.section || is_possible(*footing.section));
    };
    require(
        is_strictly_rising(state.footings, &PartialFooting::edge) && std::ranges::all_of(state.footings, is_footing),
        "the snapshot has a breakable with impossible footings");
    require((state.reserves.empty() || state.reserves.size() == blueprint.size()) &&
                std::ranges::all_of(state.reserves, [](Tuning reserve) { return reserve >= Tuning::one(); }),
            "the snapshot has a breakable with impossible reserves");
}

void check_junction(const BreakableStore& store, const Junction& junction) {
    require(junction.ends[0].entity != junction.ends[1].entity && junction.stretch >= Tuning::one(),
            "the snapshot has an impossible junction");
    for (const auto& [entity, group, section] : junction.ends) {
        const std::optional<Instance> instance = store.instance(entity);
        require(instance && group < instance->blueprint().size() && instance->blueprint().node(group).is_solid() &&
                    is_possible(section),
                "the snapshot has a junction that is no breakable's");
        if (junction.wear == kBroken) continue;
        const std::optional<Carrier> carrier = store.standing(entity);
        require(carrier && carrier->is_attached(group),
                "the snapshot has a junction with something that does not stand");
    }
}

void restore_anchorages(BreakableStore& store, const BreakablesState& state) {
    for (const AnchorageState& anchorage : state.anchorages) {
        check_anchorage(store, anchorage);
        store.anchorages.put(anchorage);
    }
    for (const Junction& junction : state.junctions) {
        check_junction(store, junction);
        store.anchorages.add(junction, store.instance(junction.ends[0].entity)->kind,
                             store.instance(junction.ends[1].entity)->kind);
    }
    for (const auto& [entity, record] : store.core.structure().entities()) {
        const std::optional<Instance> instance = store.instance(entity);
        if (!instance) continue;
        store.anchorages.number(entity, instance->blueprint());
        if (!state.has_anchorages) store.reanchor(entity);
    }
}

}  // namespace

void check_factors(std::span<const EdgeFactor> factors, std::size_t edges) {
    const auto is_possible = [&](const EdgeFactor& one) { return one.edge < edges && one.factor >= Tuning::one(); };
    require(is_strictly_rising(factors, &EdgeFactor::edge) && std::ranges::all_of(factors, is_possible),
            "the snapshot has a breakable with impossible bonds");
}

void check_breakable(const BreakableStore& store, const BreakableDef& def) {
    if (def.awaits.size() > limits::kNameBytes) refuse_input("the name of the type that it awaits is too long");
    for (const PaneGlass& pane : def.glass) {
        require_within(pane.shard_size, 0.009_m, 10_m, "a glass's shard_size must be from 0.01 to 10 m");
        require_within(pane.hold, {}, 10_m, "a glass's hold must be from 0 to 10 m");
    }
    const std::optional<AssetId> type = store.catalogue.type_of(def);
    if (!type) return;
    const BreakableKind* kind = store.catalogue.find(*type);
    if (kind == nullptr) refuse_input("its type is not a breakable type");
    kind->blueprint.require_fit(def.anchors);
}

void check_pieces(const BreakableStore& store) {
    GroupSet carried;
    EntityId last = EntityId::kNone;
    for (const auto& [entity, body] : store.core.bodies_by_entity()) {
        const std::optional<Carrier> carrier = store.carrier(body);
        if (!carrier) continue;
        if (std::exchange(last, entity) != entity) carried.reset();
        check_record(*carrier, store.core.record_of(body).motion, carried);
        if (const Wreck* wreck = store.pool.find(entity)) check_bonds(*carrier, *wreck);
        const Anchorage* anchorage = store.core.record_of(body).part.empty() ? store.anchorages.find(entity) : nullptr;
        if (anchorage == nullptr) continue;
        for (const JunctionSide& side : anchorage->sides) {
            if (side.holds()) check_junction(store, *side.junction);
        }
    }
}

void import_breakable(BreakableStore& store, EntityId entity, std::span<const BodyRecord> records) {
    const std::optional<Instance> instance = store.instance(entity);
    if (!instance) return;
    // All are checked before anything changes. A main body without a record of its pieces carries them all.
    GroupSet carried;
    for (const BodyRecord& record : records) {
        if (record.pieces) {
            check_record({*instance, record.id, *record.pieces}, record.motion, carried);
        } else if (record.part.empty()) {
            check_record({*instance, record.id, instance->kind.whole}, Motion::kStatic, carried);
        }
    }

    // Animated groups come back as parts, and keep the velocity that they are given.
    const BodyId main = store.core.main_body(entity);
    for (const BodyId body : store.core.bodies_of(entity)) {
        if (body != main) store.core.remove_body(body);
    }

    for (const BodyRecord& record : records) {
        if (!record.pieces) continue;
        if (record.part.empty()) {
            store.update_body(*instance, main, *record.pieces, record.motion, true);
        } else if (!record.pieces->pieces.empty()) {
            store.add_part(*instance, *record.pieces, record.motion, {});
        }
    }
}

void restore_breakables(BreakableStore& store, const BreakablesState& state) {
    store.catalogue.restore(state.setup);
    for (const auto& [entity, record] : store.core.structure().entities()) {
        const BreakableDef* def = store.def_of(entity);
        if (def == nullptr) continue;
        check_breakable(store, *def);
        const std::optional<Instance> instance = store.instance(entity);

        for (const BodyId body : store.core.bodies_of(entity)) {
            const Motion motion = store.core.record_of(body).motion;
            if (!instance) {
                require(motion == Motion::kStatic && store.core.bodies_of(entity).size() == 1,
                        "the snapshot has a breakable with bodies but no type");
                continue;
            }

            if (motion == Motion::kKinematic) store.driven.insert(body);
        }
    }
    for (const Wreck& wreck : state.wrecks) {
        check_wreck(store, wreck);
        store.pool.add(wreck);
    }
    store.pool.rehash();
    check_pieces(store);
    restore_anchorages(store, state);
}

}  // namespace crumple::sim
