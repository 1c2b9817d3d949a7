#include "sim/breakables/breakable_contacts.h"

#include <algorithm>
#include <set>

#include "sim/breakables/reinforcement.h"
#include "sim/math/assert.h"
#include "sim/math/sorting.h"

namespace crumple::sim {
namespace {

// Anything slower is a load, which neither wears bonds nor takes health.
constexpr Speed kHitSpeed = 1_mps;
// Solving again is costly. A striker that sinks in no further than this can wait for the end of the tick.
constexpr Length kHarmlessOverlap = 0.03_m;
// With this many bodies awake, what breaks on other pieces or a thick floor waits too. Otherwise each tick of a
// collapse would be solved several times.
constexpr std::size_t kCrowd = 100;
// What breaks a group that does not affect vehicles.
constexpr Impulse kTouch = Impulse::of(1, 16);

// To the nearest half on each axis.
Direction rounded(const Direction& direction) {
    const auto round = [](Ratio value) { return Length{shift_round(value.raw, 29)}; };
    return direction_of(Offset{round(direction.x), round(direction.y), round(direction.z)});
}

InverseMass inverse_mass_at(const Body& body, const WorldPoint& point, const Direction& direction) {
    if (!body.is_dynamic()) return {};
    const Vec3<Wide<Metres>> lever = wide(cross(offset_between(body.centre, point), direction));
    return body.build.inverse_mass + dot(body.spin_from(lever * Impulse::of(1)), lever) / Impulse::of(1);
}

}  // namespace

std::optional<BreakableContacts::Blow> BreakableContacts::blow_on(const ContactInfo& contact, bool on_b) {
    const Dynamics& dynamics = store_.core.dynamics();
    const Body* struck = dynamics.find(on_b ? contact.b : contact.a);
    const Body* striker = dynamics.find(on_b ? contact.a : contact.b);
    if (struck == nullptr || striker == nullptr || !struck->watched) return std::nullopt;
    const std::optional<Carrier> carrier = store_.carrier(struck->id);
    const GroupIndex group = on_b ? contact.part_b : contact.part_a;
    if (!carrier || !carrier->carries(group)) return std::nullopt;

    Blow blow{struck->id, striker->id, on_b ? contact.point_b : contact.point_a,
              on_b ? contact.normal : -contact.normal};
    const Velocity relative = striker->velocity_at(blow.point) - struck->velocity_at(blow.point);
    const bool is_hit =
        contact.closing_speed >= kHitSpeed || (component_sum(relative) >= kHitSpeed && length(relative) >= kHitSpeed);
    blow.push = {group, rounded(unrotate(struck->basis, blow.direction)),
                 struck->is_dynamic() ? struck->mass.mass : Mass{}, is_hit ? Duration{} : dynamics.timing().tick()};
    blow.scale = store_.catalogue.scale_of(striker->traits.source, striker->velocity) *
                 carrier->blueprint().group(group).scale_of(striker->traits.source);
    // Real rubble crumbles as it grinds past. At full strength it would eat its way along a wall, and a section that
    // falls would turn to gravel from its edge inward. Its stress breaks that into large parts.
    const bool is_own = store_.are_one_structure(carrier->entity, store_.core.entity_of(striker->id));
    const bool is_section = struck->is_dynamic() && !store_.core.record_of(struck->id).part.empty() &&
                            carrier->record.pieces.size() > 1 && carrier->blueprint().node(group).link == kNoEdge;
    const Tuning rubble = store_.core.settings().breaking.rubble;
    if (is_own && struck->is_static() && striker->is_dynamic()) blow.scale = blow.scale * rubble;
    if (is_section && (is_own || striker->is_static())) {
        const bool is_large = struck->mass.mass * 4 > store_.structure_mass_of(*carrier);
        blow.scale = blow.scale * (is_large ? rubble : rubble * rubble);
    }
    blow.is_free =
        striker->traits.source == Source::kVehicle && carrier->blueprint().group(group).flags.does_not_affect_vehicles;
    if (!carrier->can_break() || !store_.can_disturb(carrier->entity) || blow.scale == Tuning{}) return blow;
    const Impulse limit = store_.limit_of(*carrier, blow.push);
    if (limit >= kUnbreakable) return blow;
    blow.cap = blow.is_free && !struck->is_dynamic() ? kTouch : limit / blow.scale;
    return blow;
}

void BreakableContacts::adjust(const ContactInfo& contact, ContactRules& rules) {
    for (const bool on_b : {false, true}) {
        const std::optional<Blow> blow = blow_on(contact, on_b);
        if (!blow) continue;
        if (blow->cap) rules.impulse_cap = std::min(rules.impulse_cap.value_or(*blow->cap), *blow->cap);
        const Dynamics& dynamics = store_.core.dynamics();
        if (dynamics.body(blow->striker).traits.source != Source::kVehicle) continue;
        const GroupFlags& flags = store_.carrier(blow->struck)->blueprint().group(blow->push.group).flags;
        const bool is_spared =
            flags.never_pushes_vehicles_down && dot(blow->direction, direction_of(store_.core.gravity())) < -0.25_ratio;
        if (is_spared || (blow->is_free && dynamics.body(blow->struck).is_dynamic())) {
            (on_b ? rules.inverse_mass_scale_a : rules.inverse_mass_scale_b) = {};
        }
    }
}

std::vector<BreakableContacts::Failure> BreakableContacts::find_failures(std::span<const SolvedContact> contacts) {
    std::vector<Failure> failures;
    for (const SolvedContact& contact : contacts) {
        if (!contact.capped) continue;
        for (const bool on_b : {false, true}) {
            const std::optional<Blow> blow = blow_on(contact, on_b);
            // The cap that was used up may have been the other body's.
            if (!blow || !blow->cap || contact.impulse < *blow->cap * 0.9_number) continue;
            failures.push_back({*blow, weakest_hold(store_.graph_of(*store_.carrier(blow->struck)), blow->push),
                                store_.core.dynamics().body(blow->struck).pose().to_local(blow->point),
                                momentum_of(*blow), cause_of(*blow)});
        }
    }
    sort_by(failures, [](const Failure& failure) { return failure.hold.impulse; });
    return failures;
}

Impulse BreakableContacts::momentum_of(const Blow& blow) const {
    const Body& struck = store_.core.dynamics().body(blow.struck);
    const Body& striker = store_.core.dynamics().body(blow.striker);
    const Speed closing = dot(striker.velocity_at(blow.point) - struck.velocity_at(blow.point), blow.direction);
    return std::max(closing, Speed{}) /
           (inverse_mass_at(struck, blow.point, blow.direction) + inverse_mass_at(striker, blow.point, blow.direction));
}

Cause BreakableContacts::cause_of(const Blow& blow) const {
    return sim::cause_of(store_.core.dynamics().body(blow.striker).traits.source, store_.core.entity_of(blow.striker));
}

bool BreakableContacts::after_solve(std::span<const SolvedContact> contacts, int round) {
    deferred_ = find_failures(contacts);
    const Dynamics& dynamics = store_.core.dynamics();
    const auto can_wait = [&](const Failure& failure) {
        const Blow& blow = failure.blow;
        const Body& striker = dynamics.body(blow.striker);
        const Velocity relative = striker.velocity_at(blow.point) - dynamics.body(blow.struck).velocity_at(blow.point);
        const Length overlap = dot(dynamics.timing().travel(relative), blow.direction);
        const bool is_thick_floor =
            striker.is_static() && striker.shape->is_convex() && overlap < striker.shape->core().inner_radius / 2;
        if (dynamics.awake_count() > kCrowd && (is_thick_floor || store_.carrier(blow.striker))) return true;
        // A striker without the momentum to have done it is being pushed by something else, at a speed unknown here.
        return failure.momentum * 2 >= *blow.cap && overlap < kHarmlessOverlap;
    };
    if (round >= store_.core.settings().breaking.rounds || std::ranges::all_of(deferred_, can_wait)) return false;
    pay_for(deferred_);
    break_at(std::exchange(deferred_, {}));
    return true;
}

// The round is dropped, so what the bonds held before they gave way is applied here. A bond is paid for once, and no
// striker pays more than would stop it.
void BreakableContacts::pay_for(std::span<const Failure> failures) {
    Dynamics& dynamics = store_.core.dynamics();
    std::set<std::pair<BodyId, EdgeIndex>> paid;
    for (const auto& [blow, hold, point, momentum, cause] : failures) {
        CRUMPLE_ASSERT(blow.cap.has_value() && store_.carrier(blow.struck).has_value());
        const SupportGraph graph = store_.graph_of(*store_.carrier(blow.struck));
        Impulse all;
        Impulse unpaid;
        for (const EdgeIndex edge : hold.edges) {
            const Impulse strength = graph.full_strength(edge) * graph.soundness(edge);
            all += strength;
            if (paid.emplace(blow.struck, edge).second) unpaid += strength;
        }
        const Vec3<Impulse> impulse = along(blow.direction, std::min(*blow.cap * (unpaid / all), momentum_of(blow)));
        dynamics.apply_impulse(blow.struck, impulse, blow.point);
        if (!blow.is_free) dynamics.apply_impulse(blow.striker, -impulse, blow.point);
    }
}

void BreakableContacts::break_at(std::vector<Failure> failures) {
    sort_by(failures, [](const Failure& failure) { return failure.blow.struck; });
    for (auto next = failures.begin(); next != failures.end();) {
        const auto first = next;
        next = std::find_if(first, failures.end(),
                            [&](const Failure& other) { return other.blow.struck != first->blow.struck; });
        const std::optional<Carrier> carrier = store_.carrier(first->blow.struck);
        if (!carrier) continue;
        BreakableEdit edit(store_, *carrier, first->cause);
        for (const auto& [blow, hold, point, momentum, cause] : std::span(first, next)) {
            if (!edit.graph().carries(blow.push.group)) continue;
            // Its own rubble sends no cracks through it, or one hit would run on through the whole.
            const bool is_own = store_.are_one_structure(carrier->entity, cause.by);
            const Number excess = is_own ? Number{} : momentum * blow.scale / hold.impulse;
            edit.give_way(hold.edges, blow.push.group, point, excess);
            if (blow.push.lasting == Duration{}) edit.damage(blow.push.group, hold.impulse, {point});
        }
        edit.commit();
    }
}

void BreakableContacts::after_step(std::span<const SolvedContact> contacts) {
    for (const SolvedContact& contact : contacts) {
        for (const bool on_b : {false, true}) {
            const bool is_hit = contact.closing_speed >= kHitSpeed;
            const std::optional<Carrier> carrier = store_.carrier(on_b ? contact.b : contact.a);
            if (!carrier) continue;
            if (!is_hit && carrier->flags.sustained_contacts) {
                store_.core.emit(SustainedContactEvent{carrier->entity, on_b ? contact.part_b : contact.part_a,
                                                       store_.core.entity_of(on_b ? contact.a : contact.b),
                                                       contact.point_a,
                                                       contact.impulse / store_.core.dynamics().timing().tick()});
            }
            const GroupIndex group = on_b ? contact.part_b : contact.part_a;
            if (is_hit && carrier->carries(group))
                store_.emit_effect(*carrier, {&group, 1}, &GroupEffects::on_collision, contact.point_a);
            if (!is_hit || contact.capped) continue;
            if (const std::optional<Blow> blow = blow_on(contact, on_b)) wear_and_damage(contact, *blow);
        }
    }
    break_at(std::exchange(deferred_, {}));
}

void BreakableContacts::wear_and_damage(const SolvedContact& contact, const Blow& blow) {
    CRUMPLE_ASSERT(store_.carrier(blow.struck).has_value());
    const Carrier carrier = *store_.carrier(blow.struck);
    const Group& group = carrier.blueprint().group(blow.push.group);
    const bool wears =
        blow.cap && contact.impulse >= *blow.cap * carrier.kind.resistances[group.substance].wear_threshold;
    if (!wears && group.health == Tuning{}) return;
    const Offset point = store_.core.dynamics().body(blow.struck).pose().to_local(blow.point);
    BreakableEdit edit(store_, carrier, cause_of(blow));
    if (wears) edit.strike(blow.push, point, contact.impulse * blow.scale);
    edit.damage(blow.push.group, contact.impulse * blow.scale, {point});
    edit.commit();
}

void BreakableContacts::bear_joints() {
    for (const JointLoad& load : store_.joints.loads()) {
        if (!load.is_watched || (load.owner != JointOwner::kEntity && load.owner != JointOwner::kBreakable)) continue;
        for (std::size_t end = 0; end < 2; ++end) bear_joint(load, end);
    }
}

void BreakableContacts::bear_joint(const JointLoad& load, std::size_t end) {
    CRUMPLE_ASSERT(end < 2);
    Dynamics& dynamics = store_.core.dynamics();
    const JointSet& joints = store_.joints;
    const Joint* joint = joints.find(load.joint);
    // A bar runs on through many pieces, so it pulls none out.
    if (joint != nullptr && is_bar(*joint)) return;
    const Body* body = joint != nullptr && !joint->broken ? dynamics.find(joint->ends[end].body) : nullptr;
    const std::optional<Carrier> carrier = body != nullptr && body->watched ? store_.carrier(body->id) : std::nullopt;
    const JointEnd place = carrier ? joint->ends[end] : JointEnd{};
    if (!carrier || !carrier->carries(place.part) || !carrier->can_break() || !store_.can_disturb(carrier->entity))
        return;
    const Polar<Impulse> pull = polar(end == 1 ? load.impulse : -load.impulse);
    const Push push{place.part, rounded(unrotate(body->basis, pull.direction)),
                    body->is_dynamic() ? body->mass.mass : Mass{}, dynamics.timing().tick()};
    const Impulse limit = store_.limit_of(*carrier, push);
    if (pull.length <= limit) return;

    const BodyId other = joint->ends[1 - end].body;
    // What pulled on something anchored pays only what the bonds held.
    if (other != BodyId::kNone && !body->is_dynamic()) {
        dynamics.apply_impulse(other, along(pull.direction, pull.length - limit),
                               joints.pose_of(*joint, 1 - end).position);
    }
    BreakableEdit edit(store_, *carrier,
                       {"joint", other != BodyId::kNone ? store_.core.entity_of(other) : EntityId::kNone});
    edit.give_way(weakest_hold(edit.graph(), push).edges, place.part, place.point, {});
    edit.commit();
}

}  // namespace crumple::sim
