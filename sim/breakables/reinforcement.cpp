#include "sim/breakables/reinforcement.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

// A bar begins this far inside each of its pieces.
constexpr Length kBarDepth = 0.1_m;
constexpr Length kYieldStretch = 0.02_m;
// For each unit of ductility: how far a bar lengthens before it parts, and the share of the section's strength that its
// bars have. Bars with a share of 0.44 would be as strong in bending as the section was, so reinforced concrete keeps
// half of that, and steel two thirds. Hanging between two supports, either carries more than it did as a beam.
constexpr Length kBarStretch = 0.025_m;
constexpr Number kBarStrength = Number::of(1, 36);
constexpr Number kMostBarStrength = 0.3_number;
constexpr Tuning kMostDuctility = 40_tuning;
// At this speed a bar's damping matches its yield force, which brings what hangs to rest.
constexpr Speed kDampedSpeed = 1_mps;
constexpr int kMostYieldForces = 10;
constexpr std::size_t kMostPlacesInACrack = 4;

// A section that has fallen needs only to hang together, so its cracks get a row of single bars, which bend freely.
constexpr std::size_t kMostPlacesInAFallenCrack = 2;

// A torn bond. Each end has the section in its own frame, with the normal out of its group.
struct Tear {
    std::array<JunctionEnd, 2> ends;
    Force strength;
    Tuning ductility;

    const Offset& centre() const { return ends[0].section.centre; }
};

// The lower first. The second is BodyId::kNone for the world, which has the frame of the first.
using BodyPair = std::pair<BodyId, BodyId>;
using TornCracks = std::map<BodyPair, std::vector<Tear>>;

void add_tear(TornCracks& cracks, const SupportGraph& graph, EdgeIndex edge, std::array<JunctionEnd, 2> ends,
              BodyPair bodies) {
    if (bodies.second < bodies.first) {
        std::swap(bodies.first, bodies.second);
        std::swap(ends[0], ends[1]);
    }
    const Resistance& resistance = graph.bearing_resistance_of(edge);
    const Tuning ductility = std::min(resistance.ductility, kMostDuctility);
    const Pressure tensile = resistance.strength * graph.edge(edge).cohesion * graph.strength;
    const Number share = std::min(kBarStrength * ductility, kMostBarStrength);
    cracks[bodies].push_back({ends, tensile * ends[0].section.area * share, ductility});
}

// A bond that has torn keeps its stretch until its sides have parted.
void take_tears(BreakableStore& store, EntityId entity, TornCracks& cracks) {
    const std::optional<Instance> instance = store.instance(entity);
    const Wreck* wreck = store.pool.find(entity);
    if (!instance || wreck == nullptr) return;
    const auto is_loose = [&](BodyId id) { return id != BodyId::kNone && store.core.dynamics().body(id).is_dynamic(); };
    const SupportGraph graph = store.graph_of({*instance, BodyId::kNone, instance->kind.whole});
    for (const JunctionSide& side : graph.sides()) {
        if (side.holds() || side.junction->stretch == Tuning::one()) continue;
        const BodyId own = store.body_with(entity, side.own().group);
        const BodyId other = store.body_with(side.other().entity, side.other().group);
        if (own != BodyId::kNone && other != BodyId::kNone) {
            if (!is_loose(own) && !is_loose(other)) continue;
            add_tear(cracks, graph, graph.index_of(side), {side.own(), side.other()}, {own, other});
        }
        store.anchorages.change(side, kBroken, Tuning::one());
    }
    if (wreck->stretches.empty()) return;
    const std::vector<BodyId> hosts = store.hosts_of(*instance);
    std::erase_if(store.pool.change(entity).stretches, [&](const EdgeFactor& stretch) {
        const Edge& edge = graph.edge(stretch.edge);
        if (!edge.has_area() || graph.holds(stretch.edge)) return false;
        const BodyPair bodies{hosts[edge.a], edge.b == kWorld ? BodyId::kNone : hosts[edge.b]};
        if (bodies.first == BodyId::kNone || (edge.b != kWorld && bodies.second == BodyId::kNone)) return true;
        if (bodies.first == bodies.second || (!is_loose(bodies.first) && !is_loose(bodies.second))) return false;
        if (edge.b == kWorld && !graph.is_footed(stretch.edge)) return true;
        const Section& section = graph.section(stretch.edge);
        Section beyond = section;
        beyond.normal = -section.normal;
        add_tear(cracks, graph, stretch.edge, {{{entity, edge.a, section}, {entity, edge.b, beyond}}}, bodies);
        return true;
    });
}

// A few of the tears, as far apart as they can be. Each takes the strength of all that are nearest to it.
std::vector<Tear> places_in(std::span<const Tear> tears, std::size_t most) {
    std::vector<Tear> places{*std::ranges::max_element(tears, {}, &Tear::strength)};
    const auto nearest_to = [&](const Tear& tear) -> Tear& {
        return *std::ranges::min_element(places, {},
                                         [&](const Tear& place) { return length(place.centre() - tear.centre()); });
    };
    const auto gap_of = [&](const Tear& tear) { return length(nearest_to(tear).centre() - tear.centre()); };
    while (places.size() < most) {
        const Tear& farthest = *std::ranges::max_element(tears, {}, gap_of);
        if (gap_of(farthest) < kBarDepth) break;
        places.push_back(farthest);
    }
    for (Tear& place : places) place.strength = {};
    for (const Tear& tear : tears) nearest_to(tear).strength += tear.strength;
    return places;
}

Length length_of_bar(const JointSet& joints, const Joint& bar) {
    return length(offset_between(joints.pose_of(bar, 0).position, joints.pose_of(bar, 1).position));
}

// Whether bars and other joints lead from either side to something fixed, with the cracks that are yet to get theirs.
bool is_hung(const Dynamics& dynamics, const TornCracks& cracks, const BodyPair& crack) {
    std::set<BodyId> seen;
    std::vector<BodyId> left{crack.first, crack.second};
    while (!left.empty()) {
        const BodyId id = left.back();
        left.pop_back();
        if (!seen.insert(id).second) continue;
        if (id == BodyId::kNone || !dynamics.body(id).is_dynamic() || dynamics.body(id).world_ties > 0) return true;
        for (const Link& link : dynamics.body(id).links) {
            if (link.kind != LinkKind::kSupport) left.push_back(link.other);
        }
        for (const auto& [other, tears] : cracks) {
            if (other.first == id || other.second == id) left.push_back(other.first == id ? other.second : other.first);
        }
    }
    return false;
}

// Each of `faces` is -1 or 1 for one near a face of a slab, so that the pair resists bending, or 0 for the middle.
void add_bars(BreakableStore& store, const BodyPair& bodies, const Tear& place, std::initializer_list<int> faces) {
    for (const int face : faces) {
        if (store.joints.is_full()) return;
        const auto point_of = [&](std::size_t end) {
            const Section& section = place.ends[end].section;
            const Length aside = to<Length>(square_root(section.minor_spread) * 1.5_number) * (end == 0 ? face : -face);
            return section.centre + along(section.minor_axis(), aside) - along(section.normal, kBarDepth);
        };
        Joint bar{.owner = JointOwner::kBreakable,
                  .ends = {JointEnd{bodies.second, point_of(1), {}, place.ends[1].group},
                           JointEnd{bodies.first, point_of(0), {}, place.ends[0].group}}};
        if (bodies.second == BodyId::kNone)
            bar.ends[0] = {.point = to<Length>(store.core.dynamics().body(bodies.first).pose().to_world(point_of(1)))};
        const Length longest = kBarDepth * 2 + kBarStretch * place.ductility;
        const Length now = length_of_bar(store.joints, bar);
        if (now >= longest) continue;
        const Force yield = std::min(place.strength / static_cast<int>(faces.size()), Force::of(1'000'000'000'000));
        bar.rules = {.kind = JointKind::kSpring,
                     .limits = JointRange{{}, (longest + kYieldStretch) / 1_m},
                     .length = now,
                     .stiffness = yield / kYieldStretch,
                     .damping = yield / kDampedSpeed,
                     .break_force = yield * kMostYieldForces,
                     .collides = true};
        store.joints.add(bar);
    }
}

void let_bars_yield(JointSet& joints) {
    for (const JointLoad& load : joints.loads()) {
        const Joint* bar = load.owner == JointOwner::kBreakable ? joints.find(load.joint) : nullptr;
        if (bar == nullptr || !is_bar(*bar)) continue;
        const Length now = length_of_bar(joints, *bar);
        if (bar->broken || (now + kYieldStretch) / 1_m >= bar->rules.limits->high) {
            joints.remove(bar->id);
        } else if (now - kYieldStretch > bar->rules.length + 0.001_m) {
            JointRules rules = bar->rules;
            rules.length = now - kYieldStretch;
            joints.set_rules(bar->id, rules);
        }
    }
}

}  // namespace

void follow_reinforcement(BreakableStore& store) {
    let_bars_yield(store.joints);
    TornCracks cracks;
    for (const EntityId entity : std::exchange(store.changes.split, {})) take_tears(store, entity, cracks);
    for (const auto& [bodies, tears] : cracks) {
        if (is_hung(store.core.dynamics(), cracks, bodies)) {
            for (const Tear& place : places_in(tears, kMostPlacesInACrack)) add_bars(store, bodies, place, {-1, 1});
        } else {
            for (const Tear& place : places_in(tears, kMostPlacesInAFallenCrack)) add_bars(store, bodies, place, {0});
        }
    }
}

void check_bars(const BreakableStore& store, std::span<const Joint> joints) {
    const auto is_on_group = [&](const JointEnd& end) {
        const std::optional<Carrier> carrier = store.carrier(end.body);
        return carrier && carrier->carries(end.part);
    };
    for (const Joint& joint : joints) {
        require(!is_bar(joint) || (!joint.broken && joint.rules.limits && is_on_group(joint.ends[1]) &&
                                   (joint.ends[0].body == BodyId::kNone || is_on_group(joint.ends[0]))),
                "the snapshot has a breakable with an impossible bar");
    }
}

}  // namespace crumple::sim
