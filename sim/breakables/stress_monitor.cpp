#include "sim/breakables/stress_monitor.h"

#include <algorithm>

#include "sim/breakables/breakable_edit.h"
#include "sim/breakables/breakable_restore.h"
#include "sim/breakables/stress_verdict.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/sorting.h"

namespace crumple::sim {
namespace {

// In multiplications a tick: no further step is begun beyond these, for one body and for the world.
constexpr std::size_t kBodyBudget = 900'000;
constexpr std::size_t kWorldBudget = 4 * kBodyBudget;
// What it costs, for each edge, to set a check up and to give its verdict.
constexpr std::size_t kEdgeWork = 150;
// More than any solve takes.
constexpr std::uint32_t kMostCheckSteps = 20'000;
// A bearing is an average over about this part of a second. A check waits as long, so that one serves a whole crash.
constexpr int kAveragesPerSecond = 10;
// Less time than a body takes to fall asleep, so that none can leave a structure unseen.
constexpr int kSweepsPerSecond = 5;
// Anything faster is a blow.
constexpr Speed kBlowSpeed = 1_mps;

// A change of load is worth a check once it is an eighth of the weight of the piece that it is on.
Force notable_force_on(const Node& node) { return node.moments.mass * 1.25_mps2; }

// Rigid pieces that jam across a gap can thrust with any force, where real ones would crumble and drop.
Force most_thrust_of(const Body& piece, const Direction& normal, const Vec3<Acceleration>& gravity) {
    constexpr int kMostWeights = 8;
    const bool is_sideways = abs(dot(gravity, normal)) * 4 < length(gravity) * 3;
    return is_sideways ? piece.mass.mass * length(gravity) * kMostWeights : Force::largest();
}

Tick averaging_ticks(const WorldCore& core) { return std::max(core.settings().tick_rate / kAveragesPerSecond, 1); }

// A part that waits for the cap has no bond to the rest, so neither its mass nor what bears on it counts.
bool is_attached(const Carrier& carrier, GroupIndex group) {
    return carrier.carries(group) && !carrier.holds_back(group);
}

std::pair<BodyId, GroupIndex> source_and_group(const Bearing& bearing) { return {bearing.source, bearing.group}; }

void require_bearings(std::span<const Bearing> bearings, const Blueprint& blueprint) {
    require(std::ranges::adjacent_find(bearings, std::greater_equal{}, source_and_group) == bearings.end() &&
                std::ranges::all_of(bearings, [&](const Bearing& one) { return one.group < blueprint.size(); }),
            "the snapshot has a breakable with impossible loads");
}

template <class Index>
void require_indices(const std::vector<Index>& indices, std::size_t count) {
    require(std::ranges::adjacent_find(indices, std::greater_equal{}) == indices.end() &&
                (indices.empty() || indices.back() < count),
            "the snapshot has a breakable whose check of stress is not of its type");
}

}  // namespace

StressMonitor::StressMonitor(BreakableStore& store) : store_(store) {}
StressMonitor::~StressMonitor() = default;

// A free instance counts only once it is disturbed. How it was meant to stand is not known, so it can have no reserves.
std::optional<Carrier> StressMonitor::stressed(BodyId id) const {
    const Body* body = store_.core.dynamics().find(id);
    if (body == nullptr || !body->watched) return std::nullopt;
    std::optional<Carrier> carrier = store_.carrier(id);
    if (!carrier || !carrier->can_break() || !carrier->blueprint().has_bonds() || carrier->record.pieces.empty())
        return std::nullopt;
    if (body->is_static()) return carrier;
    if (body->is_dynamic() && carrier->record.pieces.size() > 1 && store_.pool.find(carrier->entity) != nullptr)
        return carrier;
    return std::nullopt;
}

LoadedBody& StressMonitor::activate(BodyId body) {
    const auto [entry, is_new] = bodies_.try_emplace(body);
    LoadedBody& loaded = entry->second;
    if (loaded.is_active) return loaded;
    if (!is_new) resting_hash_ -= hash_of(loaded);
    loaded.body = body;
    loaded.is_active = true;
    active_.insert(body);
    return loaded;
}

void StressMonitor::schedule(LoadedBody& loaded, Tick delay) const {
    const Tick due = std::max<Tick>(store_.core.tick() + delay, 1);
    loaded.due = loaded.due == 0 ? due : std::min(loaded.due, due);
}

bool StressMonitor::awaits_verdict(BodyId body) const {
    const auto found = bodies_.find(body);
    return found != bodies_.end() && (found->second.due != 0 || found->second.check);
}

void StressMonitor::ask_for_check(EntityId entity) {
    const BodyId main = store_.core.main_body(entity);
    if (stressed(main)) schedule(activate(main), 0);
}

void StressMonitor::forget_body(BodyId body) {
    if (!bodies_.contains(body)) return;
    activate(body);
    bodies_.erase(body);
    active_.erase(body);
    analyses_.erase(body);
}

void StressMonitor::recheck(EntityId entity) {
    for (const BodyId body : store_.core.bodies_of(entity)) {
        if (!bodies_.contains(body)) continue;
        LoadedBody& loaded = activate(body);
        loaded.check.reset();
        analyses_.erase(body);
        schedule(loaded, 0);
    }
}

void StressMonitor::recheck_all() {
    for (const auto& [body, loaded] : bodies_) schedule(activate(body), 0);
}

// Each tick adds 1 / n of its force, and fade() then keeps n / (n + 1) of the sum, which so tends to the force.
void StressMonitor::bear(BodyId body, GroupIndex group, BodyId source, const WorldPoint& point,
                         const Vec3<Force>& force) {
    const std::optional<Carrier> carrier = stressed(body);
    if (!carrier || !is_attached(*carrier, group)) return;
    const Node& node = carrier->blueprint().node(group);
    if (largest_component(force) * 64 < notable_force_on(node)) return;
    std::vector<Bearing>& bearings = activate(body).bearings;
    auto bearing = std::ranges::lower_bound(bearings, std::pair(source, group), {}, source_and_group);
    if (bearing == bearings.end() || source_and_group(*bearing) != std::pair(source, group))
        bearing = bearings.insert(bearing, {source, group});
    const Body& borne = store_.core.dynamics().body(body);
    const Vec3<Force> share = unrotate(borne.basis, force) * Number::of(1, averaging_ticks(store_.core));
    // The body has moved on since the contact was found.
    const Offset place = unrotate(borne.basis, offset_between(borne.origin, point));
    bearing->force += share;
    bearing->moment +=
        cross(wide(lowest(highest(place, node.bounds.low), node.bounds.high) - node.moments.centre), share);
    bearing->is_fed = true;
}

void StressMonitor::take_contacts(std::span<const SolvedContact> contacts) {
    const Dynamics& dynamics = store_.core.dynamics();
    for (const SolvedContact& contact : contacts) {
        for (const bool on_b : {false, true}) {
            const BodyId body = on_b ? contact.b : contact.a;
            const Body* source = dynamics.find(on_b ? contact.a : contact.b);
            // What has used up its cap breaks the bonds behind it, and passes nothing further.
            if (source == nullptr || contact.capped) continue;
            const GroupIndex group = on_b ? contact.part_b : contact.part_a;
            const std::optional<Carrier> carrier = stressed(body);
            if (!carrier || !carrier->carries(group)) continue;
            Tuning scale = store_.catalogue.scale_of(source->traits.source, length(source->velocity)) *
                           carrier->blueprint().group(group).scale_of(source->traits.source);
            const bool is_own = store_.core.entity_of(source->id) == store_.core.entity_of(body);
            const bool is_blow = contact.closing_speed >= kBlowSpeed;
            if (is_own && is_blow) scale = scale * store_.core.settings().breaking.rubble;
            Force force = contact.impulse * scale / dynamics.timing().tick();
            if (is_own && source->is_dynamic() && dynamics.body(body).is_static())
                force = std::min(force, most_thrust_of(*source, contact.normal, store_.core.settings().gravity));
            bear(body, group, source->id, on_b ? contact.point_b : contact.point_a,
                 along(on_b ? contact.normal : -contact.normal, force));
        }
    }
}

void StressMonitor::take_joints() {
    const Dynamics& dynamics = store_.core.dynamics();
    for (const JointLoad& load : store_.joints.loads()) {
        const Joint* joint = load.is_watched ? store_.joints.find(load.joint) : nullptr;
        if (joint == nullptr || joint->broken) continue;
        for (std::size_t end = 0; end < 2; ++end) {
            const JointEnd& own = joint->ends[end];
            if (!stressed(own.body)) continue;
            const BodyId other = joint->ends[1 - end].body;
            bear(own.body, own.part, other != BodyId::kNone ? other : own.body,
                 dynamics.body(own.body).pose().to_world(own.point),
                 (end == 1 ? load.impulse : -load.impulse) / dynamics.timing().tick());
        }
    }
}

// Bodies that sleep report no contacts, yet press as they last did.
bool StressMonitor::is_settled(BodyId body, const Bearing& bearing) const {
    const Dynamics& dynamics = store_.core.dynamics();
    const Body* source = dynamics.find(bearing.source);
    return !bearing.is_fed && source != nullptr && source->asleep && dynamics.body(body).asleep;
}

void StressMonitor::wake_stale_bodies() {
    if (store_.core.tick() % (store_.core.settings().tick_rate / kSweepsPerSecond) != 0) return;
    for (const auto& [body, loaded] : bodies_) {
        const auto is_still = [&, id = body](const Bearing& bearing) { return is_settled(id, bearing); };
        if (!loaded.is_active && !std::ranges::all_of(loaded.bearings, is_still)) activate(body);
    }
}

// Schedules a check if the loads have changed enough since the last. Returns whether any is still changing.
bool StressMonitor::fade(LoadedBody& loaded, const Carrier& carrier) const {
    const Tick ticks = averaging_ticks(store_.core);
    const Number kept = Number::of(ticks, ticks + 1);
    bool is_changing = false;
    Force total;
    Force change;
    Number notability;
    for (Bearing& bearing : loaded.bearings) {
        const Force notable = notable_force_on(carrier.blueprint().node(bearing.group));
        if (!is_settled(loaded.body, bearing)) {
            is_changing = true;
            bearing.force = bearing.force * kept;
            bearing.moment = bearing.moment * kept;
            if (!bearing.is_fed && largest_component(bearing.force) * 16 < notable) bearing.force = {};
            bearing.is_fed = false;
        }
        if (!is_attached(carrier, bearing.group)) bearing.force = {};
        const Force drift = largest_component(bearing.force - bearing.checked);
        total += largest_component(bearing.force);
        change += drift;
        notability += drift / notable;
    }
    std::erase_if(loaded.bearings, [](const Bearing& bearing) { return bearing.force == Vec3<Force>{}; });
    if (notability > 1_number && change * 32 > total) schedule(loaded, ticks);
    return is_changing;
}

void StressMonitor::after_step(std::span<const SolvedContact> contacts) {
    take_contacts(contacts);
    take_joints();
    while (const std::optional<EntityId> entity = store_.pool.take_load_due(store_.core.tick())) ask_for_check(*entity);
    wake_stale_bodies();
    for (auto next = active_.begin(); next != active_.end();) {
        LoadedBody& loaded = bodies_.at(*next++);
        const std::optional<Carrier> carrier = stressed(loaded.body);
        if (!carrier) {
            forget_body(loaded.body);
        } else if (!fade(loaded, *carrier) && loaded.due == 0 && !loaded.check) {
            loaded.is_active = false;
            resting_hash_ += hash_of(loaded);
            active_.erase(loaded.body);
        }
    }
    run_checks();
}

// Checks that have begun go first, and then those that have waited longest.
void StressMonitor::run_checks() {
    std::vector<std::pair<Tick, BodyId>> queue;
    for (const BodyId body : active_) {
        const LoadedBody& loaded = bodies_.at(body);
        if (loaded.check || (loaded.due != 0 && loaded.due <= store_.core.tick()))
            queue.emplace_back(loaded.check ? 0 : loaded.due, body);
    }
    sort_by(queue, std::identity{});
    std::size_t work = 0;
    for (const auto& [due, body] : queue) {
        if (work >= kWorldBudget) return;
        // An earlier verdict may have taken the body away.
        if (const std::optional<Carrier> carrier = stressed(body)) work += work_on(bodies_.at(body), *carrier);
    }
}

std::size_t StressMonitor::work_on(LoadedBody& loaded, const Carrier& carrier) {
    std::size_t work = 0;
    if (!loaded.check) {
        begin_check(loaded, carrier);
        work += kEdgeWork * loaded.check->edges.size() + carrier.blueprint().size();
    }
    StressCheck& check = *loaded.check;
    std::unique_ptr<StressAnalysis>& analysis = analyses_[loaded.body];
    if (!analysis) {
        analysis = std::make_unique<StressAnalysis>(carrier.blueprint(), check);
        for (std::uint32_t step = 0; step < check.steps && !analysis->is_done(); ++step) analysis->step();
    }
    for (; work < kBodyBudget && !analysis->is_done(); ++check.steps) work += analysis->step();
    const std::size_t verdict_work = kEdgeWork * check.edges.size();
    if (!analysis->is_done() || (work > 0 && work + verdict_work > kBodyBudget)) return work;
    const std::unique_ptr<StressAnalysis> finished = std::move(analysis);
    analyses_.erase(loaded.body);
    conclude(loaded, carrier, *finished);
    return work + verdict_work;
}

void StressMonitor::begin_check(LoadedBody& loaded, const Carrier& carrier) const {
    const Body& body = store_.core.dynamics().body(loaded.body);
    std::optional<Vec3<Acceleration>> gravity;
    if (body.is_static()) gravity = unrotate(body.basis, store_.core.settings().gravity);
    if (gravity && !loaded.reserves) {
        loaded.check = check_of(carrier.kind.as_built(carrier.anchors), gravity);
        return;
    }
    loaded.due = 0;
    for (Bearing& bearing : loaded.bearings) bearing.checked = bearing.force;
    const std::vector<GroupIndex> attached = carrier.attached_groups();
    SupportGraph graph = store_.graph_of(carrier);
    graph.groups = attached;
    loaded.check = check_of(graph, gravity);
    loaded.check->bearings = loaded.bearings;
    if (const Wreck* wreck = store_.pool.find(carrier.entity)) loaded.check->stretches = wreck->stretches;
}

void StressMonitor::conclude(LoadedBody& loaded, const Carrier& carrier, const StressAnalysis& analysis) {
    const bool was_anchored = loaded.check->gravity.has_value();
    loaded.check.reset();
    if (was_anchored && !loaded.reserves) {
        loaded.reserves =
            reserves_for(carrier.blueprint(), analysis.loads(carrier.kind.as_built(carrier.anchors), kNotableLoad));
        return;
    }
    const std::vector<GroupIndex> attached = carrier.attached_groups();
    SupportGraph graph = store_.graph_of(carrier);
    graph.groups = attached;
    const Wreck* wreck = store_.pool.find(carrier.entity);
    using Factors = std::span<const EdgeFactor>;
    Verdict verdict =
        verdict_on(graph, analysis.loads(graph, kNotableLoad), loaded.reserves ? Factors(*loaded.reserves) : Factors(),
                   wreck != nullptr ? Factors(wreck->stretches) : Factors());
    if (!verdict.worst || verdict.worst->load < 0.8_number) return;
    const Offset& place = carrier.blueprint().section(verdict.worst->edge).centre;
    store_.core.emit(StrainEvent{carrier.entity, graph.edge(verdict.worst->edge).a,
                                 store_.core.dynamics().body(loaded.body).pose().to_world(place),
                                 to<Tuning>(verdict.worst->load)});
    if (verdict.broken.empty() && !verdict.has_yielded) return;
    if (!store_.can_disturb(carrier.entity)) return schedule(loaded, averaging_ticks(store_.core));
    schedule(loaded, 1);
    store_.disturb(carrier).stretches = std::move(verdict.stretches);
    BreakableEdit edit(store_, carrier, {"load"});
    edit.wear(severing(verdict.broken));
    edit.commit();
}

std::uint64_t StressMonitor::hash() const {
    std::uint64_t sum = resting_hash_;
    for (const BodyId body : active_) sum += hash_of(bodies_.at(body));
    return sum;
}

void StressMonitor::check_invariants() const {
    std::uint64_t sum = 0;
    for (const auto& [body, loaded] : bodies_) {
        CRUMPLE_INVARIANT(store_.carrier(body).has_value(), "a loaded body is no breakable's");
        CRUMPLE_INVARIANT(loaded.is_active == active_.contains(body), "the list of loaded bodies is out of date");
        CRUMPLE_INVARIANT(loaded.is_active || (loaded.due == 0 && !loaded.check), "a check of stress is not queued");
        if (!loaded.is_active) sum += hash_of(loaded);
    }
    CRUMPLE_INVARIANT(sum == resting_hash_, "the sum of the loaded bodies' hashes is out of date");
}

std::vector<LoadedBody> StressMonitor::save() const {
    std::vector<LoadedBody> saved;
    saved.reserve(bodies_.size());
    for (const auto& [body, loaded] : bodies_) saved.push_back(loaded);
    return saved;
}

void StressMonitor::restore(std::span<const LoadedBody> bodies) {
    for (const LoadedBody& loaded : bodies) {
        const std::optional<Carrier> carrier = store_.carrier(loaded.body);
        require(carrier && !bodies_.contains(loaded.body) && loaded.due >= 0 &&
                    (loaded.is_active || (loaded.due == 0 && !loaded.check)),
                "the snapshot has loads that are not a breakable's");
        const Blueprint& blueprint = carrier->blueprint();
        require_bearings(loaded.bearings, blueprint);
        if (loaded.reserves) check_factors(*loaded.reserves, blueprint);
        if (loaded.check) {
            require_indices(loaded.check->groups, blueprint.size());
            require_indices(loaded.check->edges, blueprint.edges().size());
            check_factors(loaded.check->stretches, blueprint);
            require_bearings(loaded.check->bearings, blueprint);
            require(loaded.check->steps <= kMostCheckSteps, "the snapshot has a check of stress that has run too long");
        }
        bodies_.emplace(loaded.body, loaded);
        if (loaded.is_active) {
            active_.insert(loaded.body);
        } else {
            resting_hash_ += hash_of(loaded);
        }
    }
}

}  // namespace crumple::sim
