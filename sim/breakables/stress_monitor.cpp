#include "sim/breakables/stress_monitor.h"

#include <algorithm>

#include "sim/breakables/breakable_edit.h"
#include "sim/breakables/breakable_restore.h"
#include "sim/breakables/stress_verdict.h"
#include "sim/breakables/structures.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/sorting.h"

namespace crumple::sim {
namespace {

// In multiplications a tick: no further step is begun beyond these, for one check and for the world.
constexpr std::size_t kBodyBudget = 780'000;
constexpr std::size_t kWorldBudget = 2 * kBodyBudget;
// What it costs, for each edge, to set a check up and to give its verdict.
constexpr std::size_t kEdgeWork = 150;
// More than any solve takes.
constexpr std::uint32_t kMostCheckSteps = 20'000;
// A bearing is an average over about this part of a second. A check waits as long, so that one serves a whole crash.
constexpr int kAveragesPerSecond = 10;
// Less time than a body takes to fall asleep, so that none can leave a structure unseen.
constexpr int kSweepsPerSecond = 5;
// A structure that is under this share of its strength everywhere rests after a check: for a second, and for as long
// again for each so many bonds. Otherwise whoever walked or shot about in a building would have it checked without end.
constexpr Number kStrainedLoad = 0.8_number;
constexpr Tick kEdgesForASecondOfRest = 300;
constexpr Tick kMostSecondsOfRest = 10;
// Nor does a load end the rest if it has lately stood a greater one, or a car that kept butting a wall would have its
// building checked without end. Each check keeps this share of what the earlier ones have proven.
constexpr Number kProofKept = 0.9_number;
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

// Whether a force in the body's frame mainly holds it up.
bool is_prop(const WorldCore& core, BodyId body, const Vec3<Force>& force) {
    const Direction down = unrotate(core.dynamics().body(body).basis, direction_of(core.gravity()));
    return dot(force, down) * -2 > largest_component(force);
}

Tick averaging_ticks(const WorldCore& core) { return std::max(core.settings().tick_rate / kAveragesPerSecond, 1); }

// With those of its junctions.
std::vector<EdgeFactor> stretches_of(const BreakableStore& store, EntityId entity, const SupportGraph& graph) {
    const Wreck* wreck = store.pool.find(entity);
    std::vector<EdgeFactor> stretches = wreck != nullptr ? wreck->stretches : std::vector<EdgeFactor>{};
    for (const JunctionSide& side : graph.sides()) {
        if (side.junction->stretch > Tuning::one()) stretches.push_back({graph.index_of(side), side.junction->stretch});
    }
    return stretches;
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
    if (is_off_ || body == nullptr || !body->watched) return std::nullopt;
    std::optional<Carrier> carrier = store_.carrier(id);
    if (!carrier || !carrier->can_break() || carrier->record.pieces.empty()) return std::nullopt;
    if (!carrier->blueprint().has_bonds()) {
        const Anchorage* anchorage = body->is_static() ? store_.anchorages.find(carrier->entity) : nullptr;
        if (anchorage == nullptr || anchorage->sides.empty()) return std::nullopt;
    }
    if (body->is_static()) return carrier;
    if (body->is_dynamic() && carrier->record.pieces.size() > 1 && store_.pool.find(carrier->entity) != nullptr)
        return carrier;
    return std::nullopt;
}

LoadedBody& StressMonitor::activate(BodyId body) {
    LoadedBody& loaded = bodies_.open(body);
    if (loaded.is_active) return loaded;
    if (loaded.body != BodyId::kNone) resting_hash_ -= hash_of(loaded);
    loaded.body = body;
    loaded.is_active = true;
    active_.insert(body);
    return loaded;
}

void StressMonitor::schedule(LoadedBody& loaded, Tick delay) const {
    const Tick due = std::max<Tick>(store_.core.tick() + delay, 1);
    loaded.due = loaded.due == 0 ? due : std::min(loaded.due, due);
}

void StressMonitor::schedule_after_rest(LoadedBody& loaded, Tick delay) const {
    schedule(loaded, std::max(delay, loaded.rests_until - store_.core.tick()));
}

void StressMonitor::let_rest(const StressCheck& check, Number worst) {
    std::size_t edges = 0;
    for (const CheckedBody& member : check.bodies) edges += member.edges.size();
    const Tick rate = store_.core.settings().tick_rate;
    const Tick rest =
        std::min(rate + rate * static_cast<Tick>(edges) / kEdgesForASecondOfRest, rate * kMostSecondsOfRest);
    for (const CheckedBody& member : check.bodies) {
        LoadedBody& loaded = activate(member.body);
        Force total;
        for (const Bearing& bearing : member.bearings) total += largest_component(bearing.force);
        const bool is_proof = check.gravity && worst < kStrainedLoad;
        loaded.proven = is_proof ? std::max(total / kStrainedLoad, loaded.proven * kProofKept) : Force{};
        loaded.margin = to<Tuning>(std::max((1_number - worst) / worst, Number{}));
        loaded.rests_until = worst < kStrainedLoad ? store_.core.tick() + rest : 0;
    }
}

bool StressMonitor::awaits_verdict(BodyId body) const {
    const LoadedBody* loaded = bodies_.find(body);
    return checked_with_.contains(body) || (loaded != nullptr && loaded->due != 0);
}

void StressMonitor::ask_for_check(EntityId entity) {
    const BodyId main = store_.core.main_body(entity);
    if (stressed(main)) schedule(activate(main), 0);
}

void StressMonitor::end_check(LoadedBody& loaded) {
    for (const CheckedBody& member : loaded.check->bodies) checked_with_.erase(member.body);
    loaded.check.reset();
    analyses_.erase(loaded.body);
}

// All that were in it are due again, since they may no longer be one structure.
void StressMonitor::cancel_check_of(BodyId body) {
    const auto found = checked_with_.find(body);
    if (found == checked_with_.end()) return;
    LoadedBody& first = bodies_.at(found->second);
    for (const CheckedBody& member : first.check->bodies) schedule(activate(member.body), 0);
    end_check(first);
}

void StressMonitor::forget_body(BodyId body) {
    cancel_check_of(body);
    if (!bodies_.contains(body)) return;
    activate(body);
    bodies_.erase(body);
    active_.erase(body);
}

void StressMonitor::recheck(EntityId entity) {
    for (const BodyId body : store_.core.bodies_of(entity)) {
        cancel_check_of(body);
        if (bodies_.contains(body)) schedule(activate(body), 0);
    }
}

void StressMonitor::follow_structures() {
    for (const EntityId entity : std::exchange(store_.changes.reanchored, {})) {
        if (!checked_with_.empty()) cancel_check_of(store_.core.main_body(entity));
    }
    for (const EntityId entity : std::exchange(store_.changes.strained, {})) {
        const BodyId main = store_.core.main_body(entity);
        if (stressed(main)) schedule_after_rest(activate(main), averaging_ticks(store_.core));
    }
    for (const EntityId entity : std::exchange(store_.changes.altered, {})) {
        const BodyId main = store_.core.main_body(entity);
        if (!stressed(main)) continue;
        activate(main).proven = {};
        schedule(activate(main), averaging_ticks(store_.core));
    }
}

void StressMonitor::recheck_all() {
    for (const auto& [body, loaded] : bodies_) schedule(activate(body), 0);
}

void StressMonitor::bear(BodyId body, GroupIndex group, BodyId source, const WorldPoint& point,
                         const Vec3<Force>& force) {
    if (const std::optional<Carrier> carrier = stressed(body)) bear(*carrier, group, source, point, force);
}

// Each tick adds 1 / n of its force, and fade() then keeps n / (n + 1) of the sum, which so tends to the force.
void StressMonitor::bear(const Carrier& carrier, GroupIndex group, BodyId source, const WorldPoint& point,
                         const Vec3<Force>& force) {
    if (!carrier.is_attached(group)) return;
    const Node& node = carrier.blueprint().node(group);
    if (largest_component(force) * 64 < notable_force_on(node)) return;
    std::vector<Bearing>& bearings = activate(carrier.body).bearings;
    auto bearing = std::ranges::lower_bound(bearings, std::pair(source, group), {}, source_and_group);
    if (bearing == bearings.end() || source_and_group(*bearing) != std::pair(source, group))
        bearing = bearings.insert(bearing, {source, group});
    const Body& borne = store_.core.dynamics().body(carrier.body);
    const Vec3<Force> share = unrotate(borne.basis, force) * Number::of(1, averaging_ticks(store_.core));
    // The body has moved on since the contact was found.
    const Offset place = unrotate(borne.basis, offset_between(borne.origin, point));
    bearing->force += share;
    bearing->moment +=
        cross(wide(lowest(highest(place, node.bounds.low), node.bounds.high) - node.moments.centre), share);
    bearing->is_fed = true;
}

void StressMonitor::take_blow(BodyId body, GroupIndex group, const WorldPoint& point, const Vec3<Impulse>& impulse) {
    bear(body, group, BodyId::kNone, point, impulse / store_.core.dynamics().timing().tick());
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
            Tuning scale = store_.catalogue.scale_of(source->traits.source, source->velocity) *
                           carrier->blueprint().group(group).scale_of(source->traits.source);
            const bool is_own = store_.are_one_structure(carrier->entity, store_.core.entity_of(source->id));
            const bool is_blow = contact.closing_speed >= kBlowSpeed;
            if (is_own && is_blow) scale = scale * store_.core.settings().breaking.rubble;
            Force force = contact.impulse * scale / dynamics.timing().tick();
            if (is_own && source->is_dynamic() && dynamics.body(body).is_static())
                force = std::min(force, most_thrust_of(*source, contact.normal, store_.core.gravity()));
            bear(*carrier, group, source->id, on_b ? contact.point_b : contact.point_a,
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
            const std::optional<Carrier> carrier = stressed(own.body);
            if (!carrier) continue;
            const BodyId other = joint->ends[1 - end].body;
            bear(*carrier, own.part, other != BodyId::kNone ? other : own.body,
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
    bool has_lost_prop = false;
    for (Bearing& bearing : loaded.bearings) {
        const Force notable = notable_force_on(carrier.blueprint().node(bearing.group));
        if (!is_settled(loaded.body, bearing)) {
            is_changing = true;
            bearing.force = bearing.force * kept;
            bearing.moment = bearing.moment * kept;
            if (!bearing.is_fed && largest_component(bearing.force) * 16 < notable) bearing.force = {};
            bearing.is_fed = false;
        }
        if (!carrier.is_attached(bearing.group)) bearing.force = {};
        const Force drift = largest_component(bearing.force - bearing.checked);
        total += largest_component(bearing.force);
        change += drift;
        notability += drift / notable;
        if (drift > notable && largest_component(bearing.force) < largest_component(bearing.checked))
            has_lost_prop = has_lost_prop || is_prop(store_.core, loaded.body, bearing.checked);
    }
    std::erase_if(loaded.bearings, [](const Bearing& bearing) { return bearing.force == Vec3<Force>{}; });
    // Stress is linear in the load. Two pieces' weight, or half as much again as they bore, is within a margin of 1.
    const Number margin = std::min(wide(loaded.margin), 1_number);
    if (notability > 1_number && change * 32 > total) {
        const bool is_grave =
            notability > margin * 16 && change * 2 > total * margin && (total >= loaded.proven || has_lost_prop);
        is_grave ? schedule(loaded, ticks) : schedule_after_rest(loaded, ticks);
    }
    return is_changing;
}

void StressMonitor::after_step(std::span<const SolvedContact> contacts) {
    follow_structures();
    take_contacts(contacts);
    take_joints();
    while (const std::optional<EntityId> entity = store_.pool.take_load_due(store_.core.tick())) {
        const BodyId main = store_.core.main_body(*entity);
        if (stressed(main)) schedule_after_rest(activate(main), 0);
    }
    wake_stale_bodies();
    for (const BodyId body : std::vector(active_.begin(), active_.end())) {
        LoadedBody& loaded = bodies_.at(body);
        const std::optional<Carrier> carrier = stressed(body);
        if (!carrier) {
            forget_body(body);
        } else if (!fade(loaded, *carrier) && loaded.due == 0 && !loaded.check) {
            loaded.is_active = false;
            resting_hash_ += hash_of(loaded);
            active_.erase(body);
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
        // An earlier verdict may have taken the body away, and an earlier check may have taken it in.
        if (!stressed(body)) continue;
        LoadedBody& loaded = bodies_.at(body);
        if (loaded.check || (loaded.due != 0 && !checked_with_.contains(body))) work += work_on(loaded);
    }
}

std::vector<StressedBody> StressMonitor::bodies_in(const StressCheck& check) const {
    std::vector<StressedBody> bodies;
    for (const CheckedBody& member : check.bodies) {
        const Carrier carrier = *store_.carrier(member.body);
        SupportGraph graph = store_.graph_of(carrier);
        // Reserves make up for how it stood.
        if (!check.gravity) graph.anchorage = nullptr;
        bodies.push_back({carrier.entity, member.body, store_.core.dynamics().body(member.body).pose(), graph});
    }
    return bodies;
}

std::size_t StressMonitor::work_on(LoadedBody& loaded) {
    const bool is_new = !loaded.check;
    if (is_new) begin_check(loaded);
    StressCheck& check = *loaded.check;
    std::size_t verdict_work = 0;
    for (const CheckedBody& member : check.bodies) verdict_work += kEdgeWork * member.edges.size();
    std::size_t work = is_new ? verdict_work + store_.carrier(loaded.body)->blueprint().size() : 0;
    std::unique_ptr<StressAnalysis>& analysis = analyses_[loaded.body];
    if (!analysis) {
        analysis = std::make_unique<StressAnalysis>(bodies_in(check), check);
        for (std::uint32_t step = 0; step < check.steps && !analysis->is_done(); ++step) analysis->step();
    }
    for (; work < kBodyBudget && !analysis->is_done(); ++check.steps) work += analysis->step();
    if (!analysis->is_done() || (work > 0 && work + verdict_work > kBodyBudget)) return work;
    const std::unique_ptr<StressAnalysis> finished = std::move(analysis);
    conclude(loaded, *finished);
    return work + verdict_work;
}

void StressMonitor::begin_check(LoadedBody& loaded) {
    const Dynamics& dynamics = store_.core.dynamics();
    const Carrier first = *store_.carrier(loaded.body);
    std::optional<Vec3<Acceleration>> gravity;
    if (dynamics.body(loaded.body).is_static())
        gravity = unrotate(dynamics.body(loaded.body).basis, store_.core.gravity());
    const auto is_free = [this](EntityId entity) { return !checked_with_.contains(store_.core.main_body(entity)); };
    const std::vector<Carrier> members = gravity ? structure_around(store_, first, is_free) : std::vector{first};
    // A part that waits for the cap has no bond to the rest, so neither its mass nor what bears on it counts.
    std::vector<std::vector<GroupIndex>> attached(members.size());
    std::vector<StressedBody> bodies;
    for (const Carrier& member : members) {
        SupportGraph graph = store_.graph_of(member);
        graph.groups = attached[bodies.size()] = member.attached_groups();
        bodies.push_back({member.entity, member.body, dynamics.body(member.body).pose(), graph});
    }
    loaded.check = check_of(bodies, gravity);
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        CheckedBody& checked = loaded.check->bodies[index];
        checked.stretches = stretches_of(store_, bodies[index].entity, bodies[index].graph);
        std::erase_if(checked.stretches, [&](const EdgeFactor& stretch) {
            return !std::ranges::binary_search(checked.edges, stretch.edge);
        });
        checked_with_.emplace(checked.body, loaded.body);
        if (!bodies_.contains(checked.body)) continue;
        LoadedBody& member = activate(checked.body);
        member.due = 0;
        for (Bearing& bearing : member.bearings) bearing.checked = bearing.force;
        checked.bearings = member.bearings;
    }
}

void StressMonitor::conclude(LoadedBody& loaded, const StressAnalysis& analysis) {
    const std::vector<StressedBody> bodies = bodies_in(*loaded.check);
    // Lesser loads are not looked at. Down to this, they tell how much is left to spare.
    constexpr Number kLeastLoad = kNotableLoad / 4;
    std::vector<std::vector<BondLoad>> loads;
    Number worst;
    for (const StressedBody& body : bodies) {
        loads.push_back(loads_that_count(body.graph, analysis.loads(loads.size(), body.graph, kLeastLoad)));
        const Carrier carrier = *store_.carrier(body.body);
        std::erase_if(loads.back(),
                      [&](const BondLoad& bond) { return carrier.holds_back(body.graph.edge(bond.edge).a); });
        for (const BondLoad& bond : loads.back()) worst = std::max(worst, bond.load);
        std::erase_if(loads.back(), [](const BondLoad& bond) { return bond.load < kNotableLoad; });
    }
    let_rest(*loaded.check, std::max(worst, kLeastLoad));
    end_check(loaded);
    std::vector<Verdict> verdicts;
    for (const auto& [entity, body, pose, graph] : bodies) {
        const Verdict& verdict = verdicts.emplace_back(
            verdict_on(graph, std::move(loads[verdicts.size()]), worst, stretches_of(store_, entity, graph)));
        if (!verdict.worst || verdict.worst->load < kStrainedLoad) continue;
        store_.core.emit(StrainEvent{entity, graph.edge(verdict.worst->edge).a,
                                     pose.to_world(graph.section(verdict.worst->edge).centre),
                                     to<Tuning>(verdict.worst->load)});
    }
    for (std::size_t index = 0; index < bodies.size(); ++index) carry_out(bodies[index].body, verdicts[index]);
}

void StressMonitor::carry_out(BodyId body, const Verdict& verdict) {
    const std::optional<Carrier> carrier = stressed(body);
    if (!carrier || (verdict.broken.empty() && verdict.stretches.empty())) return;
    if (!store_.can_disturb(carrier->entity)) return schedule(activate(body), averaging_ticks(store_.core));
    schedule(activate(body), 1);
    std::vector<EdgeFactor>& stretches = store_.disturb(*carrier).stretches;
    const SupportGraph graph = store_.graph_of(*carrier);
    for (const EdgeFactor& stretch : verdict.stretches) {
        if (graph.is_junction(stretch.edge)) {
            const JunctionSide& side = graph.side(stretch.edge);
            store_.anchorages.change(side, side.junction->wear, stretch.factor);
            continue;
        }
        auto place = std::ranges::lower_bound(stretches, stretch.edge, {}, &EdgeFactor::edge);
        if (place == stretches.end() || place->edge != stretch.edge) place = stretches.insert(place, stretch);
        *place = stretch;
    }
    BreakableEdit edit(store_, *carrier, {"load"});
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

void StressMonitor::require_check(const LoadedBody& loaded) const {
    const StressCheck& check = *loaded.check;
    require(!check.bodies.empty() && check.bodies.front().body == loaded.body &&
                (check.gravity || check.bodies.size() == 1) && check.steps <= kMostCheckSteps,
            "the snapshot has an impossible check of stress");
    for (const CheckedBody& member : check.bodies) {
        const std::optional<Carrier> carrier = store_.carrier(member.body);
        require(carrier.has_value(), "the snapshot has a check of stress that is not a breakable's");
        const Blueprint& blueprint = carrier->blueprint();
        const Anchorage* anchorage = store_.anchorages.find(carrier->entity);
        const std::size_t edges = blueprint.edges().size() + (anchorage != nullptr ? anchorage->sides.size() : 0);
        require_indices(member.groups, blueprint.size());
        require_indices(member.edges, check.gravity ? edges : blueprint.edges().size());
        check_factors(member.stretches, edges);
        require_bearings(member.bearings, blueprint);
    }
}

void StressMonitor::restore(std::span<const LoadedBody> bodies) {
    for (const LoadedBody& loaded : bodies) {
        const std::optional<Carrier> carrier = store_.carrier(loaded.body);
        require(carrier && !bodies_.contains(loaded.body) && loaded.due >= 0 && loaded.rests_until >= 0 &&
                    loaded.rests_until <= store_.core.tick() + kMostSecondsOfRest * store_.core.settings().tick_rate &&
                    (loaded.is_active || (loaded.due == 0 && !loaded.check)),
                "the snapshot has loads that are not a breakable's");
        require_bearings(loaded.bearings, carrier->blueprint());
        if (loaded.check) {
            require_check(loaded);
            for (const CheckedBody& member : loaded.check->bodies) {
                require(checked_with_.emplace(member.body, loaded.body).second,
                        "the snapshot has a breakable that is in two checks of stress");
            }
        }
        bodies_.open(loaded.body, loaded);
        if (loaded.is_active) {
            active_.insert(loaded.body);
        } else {
            resting_hash_ += hash_of(loaded);
        }
    }
}

}  // namespace crumple::sim
