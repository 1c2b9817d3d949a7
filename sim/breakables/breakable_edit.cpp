#include "sim/breakables/breakable_edit.h"

#include <algorithm>

#include "sim/breakables/breakable_hinges.h"
#include "sim/breakables/stress_verdict.h"
#include "sim/joints/joint_ends.h"
#include "sim/math/assert.h"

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

// A check of the load waits this long, so that one check serves a whole crash.
constexpr int kLoadChecksPerSecond = 10;

Length size_of(const Blueprint& blueprint, std::span<const GroupIndex> groups) {
    return largest_component(blueprint.bounds_of(groups).size());
}

// A collapse passes from one instance to the next, by their junctions and by falling rubble, and the blame with it.
EntityId culprit_of(const BreakableStore& store, EntityId entity, const Cause& cause) {
    constexpr int kSecondsOfBlame = 10;
    if (cause.by != EntityId::kNone && !store.instance(cause.by)) return cause.by;
    Tick latest = store.core.tick() - Tick{kSecondsOfBlame} * store.core.settings().tick_rate;
    EntityId culprit = EntityId::kNone;
    const auto consider = [&](EntityId other) {
        const Wreck* wreck = store.pool.find(other);
        if (wreck == nullptr || wreck->culprit == EntityId::kNone || wreck->disturbed < latest) return;
        latest = wreck->disturbed;
        culprit = wreck->culprit;
    };
    if (const Anchorage* anchorage = store.anchorages.find(entity)) {
        for (const JunctionSide& side : anchorage->sides) consider(side.other().entity);
    }
    consider(entity);
    consider(cause.by);
    return culprit;
}

}  // namespace

Cause cause_of(Source source, EntityId by) {
    CRUMPLE_ASSERT(source <= last_value(source));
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
      clusters_(store.graph_of(carrier).clusters) {}

SupportGraph BreakableEdit::graph() const {
    const Wreck* wreck = store_.pool.find(instance_.entity);
    return {instance_.blueprint(),
            record_.pieces,
            instance_.anchors,
            instance_.kind.resistances,
            wreck != nullptr ? std::span<const Wear>(wreck->wear) : std::span<const Wear>{},
            store_.catalogue.setup().tuning.strength,
            clusters_,
            store_.anchorages.find(instance_.entity)};
}

bool BreakableEdit::disturb() {
    if (wreck_ != nullptr || !(may_overfill_ || store_.can_disturb(instance_.entity))) return wreck_ != nullptr;
    const EntityId culprit = culprit_of(store_, instance_.entity, cause_);
    if (cause_.kind == "load") cause_.by = culprit;
    wreck_ = &store_.disturb(instance_);
    wreck_->culprit = culprit;
    return true;
}

bool BreakableEdit::apply(std::span<const EdgeDamage> damage) {
    const SupportGraph known = graph();
    bool broke = false;
    for (const auto& [edge, share] : damage) {
        if (known.is_junction(edge)) {
            broke = store_.wear_junction(known.side(edge), share) || broke;
        } else if (Wear& wear = wreck_->wear[edge]; wear != kBroken) {
            wear = worn_by(wear, share);
            broke = broke || wear == kBroken;
        }
    }
    // A split takes a junction for the ground, though this may have been what held the other instance up.
    if (broke && !known.sides().empty()) store_.changes.undermined.insert(instance_.entity);
    return broke;
}

void BreakableEdit::wear(std::span<const EdgeDamage> damage) {
    if (damage.empty() || !instance_.can_break() || !disturb()) return;
    is_apart_ = apply(damage) || is_apart_;
}

void BreakableEdit::give_way(std::span<const EdgeIndex> edges, GroupIndex struck, const Offset& point, Number excess) {
    if (instance_.blueprint().group(struck).flags.glass) crack_pane(struck, {point});
    wear(severing(edges));
    // Cracks reach the substance's radius at four times the impulse that breaks it, and at most half as far again.
    const Number reach = std::min(square_root(excess) / 2, 1.5_number);
    const Length radius = to<Length>(graph().resistance_of(struck).crack_radius * reach);
    if (radius > Length{}) wear(crack_damage(graph(), {point, {}, radius}, 2_number));
}

Impulse BreakableEdit::strike(const Push& push, const Offset& point, Impulse impulse) {
    const Hold hold = weakest_hold(graph(), push);
    if (impulse > hold.impulse && instance_.can_break()) {
        give_way(hold.edges, push.group, point, impulse / hold.impulse);
        return hold.impulse;
    }
    const std::vector<EdgeDamage> worn = wear_from(graph(), hold, impulse);
    if (!worn.empty() && instance_.blueprint().group(push.group).flags.glass) crack_pane(push.group, {point});
    wear(worn);
    return impulse;
}

bool BreakableEdit::chip(const Push& push, Impulse impulse) {
    const Node& node = instance_.blueprint().node(push.group);
    if (!instance_.can_break() || node.link != kNoEdge || instance_.blueprint().group(push.group).flags.glass)
        return false;
    // Judged as new, or the last bullets would knock the piece loose and leave it to plug the hole.
    SupportGraph unworn = graph();
    unworn.wear = {};
    if (impulse >= weakest_hold(unworn, push).impulse * unworn.resistance_of(push.group).wear_threshold) return false;

    std::vector<EdgeDamage> worn;
    Impulse strength;
    for (const EdgeIndex edge : unworn.edges_of(push.group)) {
        if (!unworn.edge(edge).has_area() || !unworn.holds(edge) || !unworn.can_break(unworn.edge(edge))) continue;
        worn.push_back({edge});
        strength += unworn.full_strength(edge);
    }
    if (worn.empty() || impulse == Impulse{}) return false;
    for (EdgeDamage& item : worn) item.share = impulse / strength;
    wear(worn);
    if (wreck_ == nullptr ||
        std::ranges::any_of(worn, [this](const EdgeDamage& item) { return graph().holds(item.edge); }))
        return true;

    const Body& body = store_.core.dynamics().body(body_);
    const Placement placement{body.pose(), body.velocity_at(body.pose().to_world(node.moments.centre)),
                              body.angular_velocity};
    report_break({&push.group, 1}, BodyId::kNone, placement.pose);
    store_.core.emit(DebrisEvent{instance_.entity, {push.group}, placement, node.moments.mass});
    remove(push.group);
    return true;
}

void BreakableEdit::blast(const Explode& explode, const Falloff& falloff, std::span<const EdgeDamage> worn,
                          std::span<const GroupIndex> exposed, ImpulsePerArea impulse) {
    blast_ = explode;
    overfill_pool();
    const auto hit_on = [&](GroupIndex group) {
        const Aabb& bounds = instance_.blueprint().node(group).bounds;
        return PaneHit{.point = lowest(highest(falloff.centre, bounds.low), bounds.high), .blast = true};
    };
    for (const EdgeDamage& item : worn) {
        const GroupIndex group = graph().edge(item.edge).a;
        if (instance_.blueprint().group(group).flags.glass) crack_pane(group, hit_on(group));
    }
    wear(worn);
    for (const GroupIndex group : exposed) {
        const Group& def = instance_.blueprint().group(group);
        if (def.health == Tuning{}) continue;
        damage(group, blast_on(instance_.blueprint().node(group), falloff, impulse) * def.scale_of(Source::kExplosion),
               hit_on(group));
    }
}

void BreakableEdit::damage(GroupIndex group, Number amount, const PaneHit& hit) {
    const Group& def = instance_.blueprint().group(group);
    const Wreck* known = store_.pool.find(instance_.entity);
    const Tuning left = def.health - (known != nullptr ? known->damage[group] : Tuning{});
    const Tuning wanted = to<Tuning>(amount * store_.catalogue.setup().tuning.damage);
    if (std::min(left, wanted) <= Tuning{} || !instance_.takes_damage() || !graph().carries(group) || !disturb())
        return;
    Tuning& lost = wreck_->damage[group];
    const Tuning taken = std::min(wanted, def.health - lost);
    lost += taken;
    CRUMPLE_ASSERT(taken > Tuning{} && lost <= def.health);
    store_.core.emit(DamageEvent{instance_.entity, group, taken, def.health - lost, cause_});
    if (def.flags.glass) crack_pane(group, hit);
    if (lost >= def.health / 2) mark_damaged(group, hit);
    if (lost < def.health) return;
    store_.core.emit(DeathEvent{instance_.entity, group, cause_});
    store_.emit_effect(
        instance_, {&group, 1}, &GroupEffects::on_death,
        store_.core.dynamics().body(body_).pose().to_world(instance_.blueprint().node(group).moments.centre));
    if (def.flags.glass || def.flags.disappears_when_dead) remove(group);
}

void BreakableEdit::damage(GroupIndex group, Impulse impulse, const PaneHit& hit) {
    const Impulse least = instance_.blueprint().group(group).least_force * store_.core.dynamics().timing().tick();
    if (impulse >= least) damage(group, impulse / Impulse::of(1), hit);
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
    apply(severing(graph().edges_of(group)));
    is_apart_ = true;
    std::erase(record_.pieces, group);
    std::erase(record_.damaged, group);
    if (instance_.blueprint().group(group).flags.glass) pane_of(record_, group).open = true;
}

void BreakableEdit::give_up(std::span<const GroupIndex> groups) {
    CRUMPLE_ASSERT(std::is_sorted(groups.begin(), groups.end()));
    if (!disturb()) return;
    for (const GroupIndex group : groups) {
        if (graph().carries(group)) remove(group);
    }
    std::erase_if(record_.panes,
                  [&](const PaneRecord& pane) { return std::ranges::binary_search(groups, pane.group); });
}

void BreakableEdit::break_off(std::span<const GroupIndex> groups) {
    const std::vector<EdgeIndex> edges = edges_around(graph(), groups);
    for (const EdgeIndex edge : edges) unhinged_.push_back(graph().edge(edge).a);
    wear(severing(edges));
}

void BreakableEdit::latch(GroupIndex group, const PiecesRecord& other) {
    CRUMPLE_ASSERT(instance_.blueprint().group(group).hinge.has_value());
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
    // They are fixed to the world until they have found what they touch.
    if (can_anchor) store_.reanchor(instance_.entity);
    for (const GroupIndex group : groups) {
        wreck_->damage[group] = {};
        for (const EdgeIndex edge : instance_.blueprint().node(group).edges) {
            const GroupIndex other = graph().edge(edge).other(group);
            wreck_->wear[edge] = (other == kWorld ? can_anchor : graph().carries(other)) ? 0 : kBroken;
            std::erase_if(wreck_->stretches, [edge](const EdgeFactor& stretch) { return stretch.edge == edge; });
        }
    }
    is_apart_ = true;
}

void BreakableEdit::split_again() { is_apart_ = disturb(); }

bool BreakableEdit::commit() {
    if (wreck_ == nullptr) return false;
    WorldCore& core = store_.core;
    const BodyBasics before = core.dynamics().body(body_);
    const Pose pose = core.dynamics().body(body_).pose();
    const Motion motion = before.traits.motion;
    const bool was_main = core.record_of(body_).part.empty();
    store_.forget_limits(body_);
    const auto is_weakened = [](Wear wear) { return is_notable(wear) && wear != kBroken; };
    if (motion == Motion::kStatic && (is_apart_ || std::ranges::any_of(wreck_->wear, is_weakened))) {
        store_.pool.schedule_load(instance_.entity, core.tick() + core.settings().tick_rate / kLoadChecksPerSecond);
    }

    if (is_apart_) record_.waiting.clear();
    Parts parts = is_apart_ ? split_to_size() : Parts{};
    if (motion == Motion::kStatic && cause_.kind != "command" && apply(severing(edges_to_unseat(graph(), parts)))) {
        parts = split_to_size();
    }
    const auto is_pane = [this](const std::vector<GroupIndex>& part) {
        return part.size() == 1 && instance_.blueprint().group(part.front()).flags.glass;
    };
    if (motion == Motion::kStatic && is_apart_ && (parts.loose.empty() || !std::ranges::all_of(parts.loose, is_pane)))
        store_.changes.altered.insert(instance_.entity);
    const std::size_t part_count = parts.loose.size() + (parts.anchored.empty() ? 0 : 1);
    const bool is_uprooted = is_apart_ && motion != Motion::kDynamic && parts.anchored.empty();
    if (!is_apart_ || (part_count == 1 && !is_uprooted)) {
        if (record_ == store_.carrier(body_)->record) return false;
        keep(record_.pieces, motion, was_main);
        release_orphaned_movers();
        return true;
    }

    store_.changes.split.insert(instance_.entity);
    open_loose_panes(parts);
    const std::vector<GroupIndex> swinging = unlatched();
    const auto swings = [&](const std::vector<GroupIndex>& part) {
        return std::ranges::find_first_of(part, swinging) != part.end();
    };
    std::vector<GroupIndex> kept = std::move(parts.anchored);
    bool is_main = false;
    if (motion == Motion::kDynamic && !parts.loose.empty()) {
        // A free instance keeps its main body while most of it is in one part, or when it only opens a door.
        const bool has_only_opened = !swinging.empty() && swinging.size() + 1 == parts.loose.size();
        const auto is_most = [&](const std::vector<GroupIndex>& part) {
            if (was_main && has_only_opened) return !swings(part);
            return was_main && instance_.blueprint().moments_of(part).mass * 3 > instance_.kind.whole_mass.mass * 2;
        };
        auto keeper = std::ranges::find_if(parts.loose, is_most);
        is_main = keeper != parts.loose.end();
        const auto first_group = [](const std::vector<GroupIndex>& part) { return part.front(); };
        if (!is_main) keeper = std::ranges::min_element(parts.loose, {}, first_group);
        if (size_of(instance_.blueprint(), *keeper) >= std::max(limits::kMinMovingSize, core.settings().debris_size)) {
            kept = std::move(*keeper);
            parts.loose.erase(keeper);
        }
    }
    hold_back(parts, kept, motion);
    if (motion != Motion::kDynamic) is_main = was_main && !kept.empty();
    if (is_uprooted && was_main && kept.empty()) core.emit(RootBreakEvent{instance_.entity, cause_});
    for (std::vector<GroupIndex>& part : parts.loose) {
        const bool is_hung = swings(part);
        release(std::move(part), before, pose, is_hung);
    }
    keep(std::move(kept), motion, is_main);
    for (const GroupIndex group : swinging) hang(store_, instance_, group, cause_);
    release_orphaned_movers();
    return true;
}

Parts BreakableEdit::split_to_size() {
    for (;;) {
        Parts parts = split(graph());
        bool was_cut = false;
        for (const std::vector<GroupIndex>& part : parts.loose) {
            was_cut = apply(severing(edges_to_shorten(graph(), part))) || was_cut;
        }
        if (!was_cut) return parts;
    }
}

void BreakableEdit::open_loose_panes(Parts& parts) {
    const Blueprint& blueprint = instance_.blueprint();
    const auto is_glass = [&](GroupIndex group) {
        return blueprint.group(group).flags.glass || !blueprint.node(group).is_solid();
    };
    std::erase_if(parts.loose, [&](const std::vector<GroupIndex>& part) {
        if (!std::ranges::all_of(part, is_glass)) return false;
        report_break(part, BodyId::kNone, store_.core.dynamics().body(body_).pose());
        for (const GroupIndex group : part) remove(group);
        return true;
    });
}

// Moves the parts that are over the cap, or already wait their turn, to those that the body keeps.
void BreakableEdit::hold_back(Parts& parts, std::vector<GroupIndex>& kept, Motion motion) {
    // A loose body that has crumbled wholly to debris is not there to keep them.
    if (motion == Motion::kDynamic && kept.empty()) return;
    const Blueprint& blueprint = instance_.blueprint();
    BreakQueue& queue = store_.queue;
    // Whether a door swings or falls is known only in this edit.
    const auto is_open_door = [&](GroupIndex group) {
        return blueprint.group(group).hinge && graph().carries(blueprint.group(group).parent) &&
               !graph().holds(blueprint.node(group).link);
    };
    std::vector<std::vector<GroupIndex>> leaving;
    for (std::vector<GroupIndex>& part : parts.loose) {
        const bool is_queued = queue.has(instance_.entity, part.front());
        if ((!is_queued && queue.room(store_.catalogue.cap()) > 0) || std::ranges::any_of(part, is_open_door)) {
            queue.count_break();
            leaving.push_back(std::move(part));
            continue;
        }
        // A dynamic body takes the blast's push for all that it carries.
        if (!is_queued)
            queue.push({instance_.entity, part.front(), cause_, motion == Motion::kDynamic ? std::nullopt : blast_});
        record_.waiting.insert(record_.waiting.end(), part.begin(), part.end());
    }
    parts.loose = std::move(leaving);
    if (record_.waiting.empty()) return;
    kept.insert(kept.end(), record_.waiting.begin(), record_.waiting.end());
    std::ranges::sort(kept);
    std::ranges::sort(record_.waiting);
}

// An open pane goes with the group that it was set in.
PiecesRecord BreakableEdit::take_record(std::vector<GroupIndex> groups, bool is_leaving, bool has_broken_off) {
    const Blueprint& blueprint = instance_.blueprint();
    PiecesRecord taken{.pieces = std::move(groups), .type = record_.type};
    // A part that breaks again makes new sockets.
    taken.is_clear = record_.is_clear && !is_apart_;
    std::ranges::set_intersection(record_.waiting, taken.pieces, std::back_inserter(taken.waiting));
    for (const GroupIndex group : taken.pieces) {
        const bool is_dented =
            has_broken_off && blueprint.group(group).flags.damaged_when_broken && instance_.takes_damage();
        if (is_dented || std::ranges::binary_search(record_.damaged, group)) taken.damaged.push_back(group);
    }
    std::erase_if(record_.panes, [&](const PaneRecord& pane) {
        const GroupIndex holder = pane.open ? blueprint.group(pane.group).parent : pane.group;
        const bool goes = !is_leaving || std::ranges::binary_search(taken.pieces, holder);
        if (goes) taken.panes.push_back(pane);
        return goes;
    });
    return taken;
}

std::vector<GroupIndex> BreakableEdit::unlatched() const {
    const Blueprint& blueprint = instance_.blueprint();
    std::vector<GroupIndex> groups;
    for (const GroupIndex group : blueprint.hinged()) {
        // No bond leads out of a hinged group, so one that is in its parent's body was latched until now.
        if (graph().carries(group) && graph().carries(blueprint.group(group).parent) &&
            !graph().holds(blueprint.node(group).link) && std::ranges::count(unhinged_, group) == 0) {
            groups.push_back(group);
        }
    }
    return groups;
}

void BreakableEdit::release(std::vector<GroupIndex> groups, const BodyBasics& from, const Pose& pose, bool swings) {
    CRUMPLE_ASSERT(!groups.empty() && wreck_ != nullptr);
    WorldCore& core = store_.core;
    const MassMoments moments = instance_.blueprint().moments_of(groups);
    const Offset arm = offset_between(from.centre, pose.to_world(moments.centre));
    const Placement placement{pose, from.velocity + cross(from.angular_velocity, arm), from.angular_velocity};
    const Length size = size_of(instance_.blueprint(), groups);
    PiecesRecord record = take_record(groups, true, !swings);
    if (size < limits::kMinMovingSize || !core.has_room_for(1)) {
        report_break(groups, BodyId::kNone, pose);
        for (const GroupIndex group : groups) apply(severing(graph().edges_of(group)));
        core.emit(DebrisEvent{instance_.entity, std::move(groups), placement, moments.mass});
        return;
    }
    // A bare footing holds nothing, but would if the instance were anchored again.
    for (const GroupIndex group : groups) {
        for (const EdgeIndex edge : instance_.blueprint().node(group).edges) {
            if (instance_.blueprint().edges()[edge].kind == Edge::Kind::kFooting) wreck_->wear[edge] = kBroken;
        }
    }
    const BodyId body = store_.add_part(instance_, std::move(record), Motion::kDynamic, placement);
    if (size < core.settings().debris_size) store_.debris.push_back(body);
    carry_joint_ends(store_.joints, body_, body, groups);
    if (!swings) report_break(groups, body, pose);
}

void BreakableEdit::report_break(std::span<const GroupIndex> groups, BodyId body, const Pose& pose) {
    CRUMPLE_ASSERT(!groups.empty());
    const WorldPoint centre = pose.to_world(instance_.blueprint().moments_of(groups).centre);
    store_.core.emit(BreakEvent{instance_.entity, centre, body, groups.front(), cause_});
    store_.emit_effect(instance_, groups, &GroupEffects::on_break, centre);
}

void BreakableEdit::keep(std::vector<GroupIndex> groups, Motion motion, bool is_main) {
    WorldCore& core = store_.core;
    const auto is_solid = [&](GroupIndex group) { return instance_.blueprint().node(group).is_solid(); };
    if (std::ranges::any_of(groups, is_solid)) {
        store_.update_body(instance_, body_, take_record(std::move(groups), false, false), motion, is_main);
        return;
    }
    // A window that has gone leaves an empty body, so that those who join later still see its shards.
    PiecesRecord rest = take_record({}, false, false);
    if (!rest.panes.empty() && core.record_of(body_).part.empty()) {
        store_.update_body(instance_, body_, std::move(rest), Motion::kStatic, true);
    } else {
        store_.remove_body(body_);
    }
}

// An animated group falls when the group that it turns on is no longer anchored.
void BreakableEdit::release_orphaned_movers() {
    for (const GroupIndex mover : instance_.kind.movers) {
        const EdgeIndex link = instance_.blueprint().node(mover).link;
        CRUMPLE_ASSERT(link != kNoEdge);
        if (wreck_->wear[link] == kBroken) continue;
        const BodyId mount = store_.body_with(instance_.entity, instance_.blueprint().group(mover).parent);
        if (mount != BodyId::kNone && store_.core.dynamics().body(mount).is_static()) continue;
        const std::optional<Carrier> carrier = store_.carrier(store_.body_with(instance_.entity, mover));
        if (!carrier) continue;
        BreakableEdit edit(store_, *carrier, cause_);
        edit.wear(severing({&link, 1}));
        edit.commit();
    }
}

}  // namespace crumple::sim
