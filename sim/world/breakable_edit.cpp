// What an edit does to wear, health and panes. breakable_commit.cpp turns that into bodies.
#include "sim/world/breakable_edit.h"

#include <algorithm>

namespace crumple::sim {
namespace {

void insert_in_order(std::vector<GroupIndex>& groups, GroupIndex group) {
    const auto place = std::ranges::lower_bound(groups, group);
    if (place == groups.end() || *place != group) groups.insert(place, group);
}

PaneRecord& pane_of(PiecesRecord& record, GroupIndex group) {
    const auto place = std::ranges::lower_bound(record.panes, group, {}, &PaneRecord::group);
    return place != record.panes.end() && place->group == group ? *place : *record.panes.insert(place, {group});
}

}  // namespace

Cause cause_of(Source source, EntityId by) {
    constexpr std::array<const char*, BreakTuning::kSources> kNames{"object",  "vehicle", "character",
                                                                    "ragdoll", "weapon",  "explosion"};
    return {kNames[static_cast<std::size_t>(source)], by};
}

BreakableEdit::BreakableEdit(BreakableStore& store, const Carrier& carrier, Cause cause)
    : store_(store),
      instance_(carrier),
      body_(carrier.body),
      cause_(std::move(cause)),
      record_(carrier.record),
      clusters_(store.fabric_of(carrier).clusters) {}

Fabric BreakableEdit::fabric() const {
    const Wreck* wreck = store_.pool.find(instance_.entity);
    return {instance_.blueprint(),
            record_.pieces,
            instance_.anchors,
            instance_.kind.resistances,
            wreck != nullptr ? std::span<const Wear>(wreck->wear) : std::span<const Wear>{},
            store_.catalogue.setup().tuning.strength,
            clusters_};
}

bool BreakableEdit::disturb() {
    if (wreck_ == nullptr && store_.can_disturb(instance_.entity)) wreck_ = &store_.disturb(instance_);
    return wreck_ != nullptr;
}

void BreakableEdit::wear(std::span<const EdgeDamage> damage) {
    if (damage.empty() || !instance_.can_break() || !disturb()) return;
    is_apart_ = apply_damage(damage, wreck_->wear) || is_apart_;
}

void BreakableEdit::give_way(std::span<const EdgeIndex> edges, GroupIndex struck, const Offset& point, Number excess) {
    if (instance_.blueprint().group(struck).flags.glass) crack_pane(struck, {point});
    wear(severing(edges));
    // Cracks reach the substance's radius at four times the impulse that breaks it, and at most half as far again.
    const Number reach = std::min(square_root(excess) / 2, 1.5_number);
    const Length radius = to<Length>(fabric().resistance_of(struck).crack_radius * reach);
    if (radius > Length{}) wear(crack_damage(fabric(), {point, {}, radius}, 2_number));
}

Impulse BreakableEdit::strike(const Push& push, const Offset& point, Impulse impulse) {
    const Hold hold = weakest_hold(fabric(), push);
    if (impulse > hold.impulse && instance_.can_break()) {
        give_way(hold.edges, push.group, point, impulse / hold.impulse);
        return hold.impulse;
    }
    const std::vector<EdgeDamage> worn = wear_from(fabric(), hold, impulse);
    if (!worn.empty() && instance_.blueprint().group(push.group).flags.glass) crack_pane(push.group, {point});
    wear(worn);
    return impulse;
}

void BreakableEdit::blast(const Falloff& falloff, ImpulsePerArea impulse) {
    const std::vector<EdgeDamage> worn = blast_damage(fabric(), falloff, impulse);
    const auto hit_on = [&](GroupIndex group) {
        const Aabb& bounds = instance_.blueprint().node(group).bounds;
        return PaneHit{.point = lowest(highest(falloff.centre, bounds.low), bounds.high), .blast = true};
    };
    for (const EdgeDamage& item : worn) {
        const GroupIndex group = fabric().edge(item.edge).a;
        if (instance_.blueprint().group(group).flags.glass) crack_pane(group, hit_on(group));
    }
    wear(worn);
    for (const GroupIndex group : std::vector(record_.pieces)) {
        if (instance_.blueprint().group(group).health == Tuning{}) continue;
        damage(group, blast_on(instance_.blueprint().node(group), falloff, impulse) / Impulse::of(1), hit_on(group));
    }
}

void BreakableEdit::damage(GroupIndex group, Number amount, const PaneHit& hit) {
    const Group& def = instance_.blueprint().group(group);
    const Wreck* known = store_.pool.find(instance_.entity);
    const Tuning left = def.health - (known != nullptr ? known->damage[group] : Tuning{});
    const Tuning wanted = to<Tuning>(amount * store_.catalogue.setup().tuning.damage);
    if (std::min(left, wanted) <= Tuning{} || !instance_.takes_damage() || !fabric().carries(group) || !disturb())
        return;
    Tuning& lost = wreck_->damage[group];
    const Tuning taken = std::min(wanted, def.health - lost);
    lost += taken;
    store_.core.emit(DamageEvent{instance_.entity, group, taken, def.health - lost, cause_});
    if (def.flags.glass) crack_pane(group, hit);
    if (lost >= def.health / 2) mark_damaged(group, hit);
    if (lost < def.health) return;
    store_.core.emit(DeathEvent{instance_.entity, group, cause_});
    if (def.flags.glass || def.flags.disappears_when_dead) remove(group);
}

void BreakableEdit::mark_damaged(GroupIndex group, const PaneHit& hit) {
    if (!instance_.takes_damage() || !disturb()) return;
    insert_in_order(record_.damaged, group);
    if (instance_.blueprint().group(group).flags.glass) crack_pane(group, hit);
}

void BreakableEdit::crack_pane(GroupIndex group, const PaneHit& hit) {
    if (!(instance_.takes_damage() || instance_.can_break()) || !disturb()) return;
    std::vector<PaneHit>& hits = pane_of(record_, group).hits;
    // One blow can reach a pane through several of its edges, and through its health.
    if (!hits.empty() && hits.back().tick == store_.core.tick() && length(hits.back().point - hit.point) < 0.1_m)
        return;
    if (hits.size() < PaneRecord::kMaxHits) hits.push_back({hit.point, store_.core.tick(), hit.blast});
}

void BreakableEdit::remove(GroupIndex group) {
    if (!disturb()) return;
    apply_damage(severing(instance_.blueprint().node(group).edges), wreck_->wear);
    is_apart_ = true;
    std::erase(record_.pieces, group);
    std::erase(record_.damaged, group);
    if (instance_.blueprint().group(group).flags.glass) pane_of(record_, group).open = true;
}

void BreakableEdit::give_up(std::span<const GroupIndex> groups) {
    if (!disturb()) return;
    for (const GroupIndex group : groups) {
        if (fabric().carries(group)) remove(group);
    }
    std::erase_if(record_.panes,
                  [&](const PaneRecord& pane) { return std::ranges::binary_search(groups, pane.group); });
}

void BreakableEdit::break_off(std::span<const GroupIndex> groups) {
    const std::vector<EdgeIndex> edges = edges_around(fabric(), groups);
    for (const EdgeIndex edge : edges) unhinged_.push_back(fabric().edge(edge).a);
    wear(severing(edges));
}

void BreakableEdit::latch(GroupIndex group, const PiecesRecord& other) {
    if (!disturb()) return;
    for (const GroupIndex piece : other.pieces) insert_in_order(record_.pieces, piece);
    for (const GroupIndex piece : other.damaged) insert_in_order(record_.damaged, piece);
    for (const PaneRecord& pane : other.panes) pane_of(record_, pane.group) = pane;
    wreck_->wear[instance_.blueprint().node(group).link] = 0;
}

void BreakableEdit::restore(std::span<const GroupIndex> groups) {
    if (!disturb()) return;
    give_up(groups);
    for (const GroupIndex group : groups) insert_in_order(record_.pieces, group);
    const bool can_anchor = store_.core.dynamics().body(body_).is_static();
    for (const GroupIndex group : groups) {
        wreck_->damage[group] = {};
        for (const EdgeIndex edge : instance_.blueprint().node(group).edges) {
            const GroupIndex other = fabric().edge(edge).other(group);
            wreck_->wear[edge] = (other == kWorld ? can_anchor : fabric().carries(other)) ? 0 : kBroken;
        }
    }
    is_apart_ = true;
}

}  // namespace crumple::sim
