#include "sim/dynamics/solver.h"

#include <algorithm>
#include <span>

#include "sim/dynamics/body.h"
#include "sim/dynamics/bracing.h"
#include "sim/dynamics/contact_hook.h"
#include "sim/dynamics/integration.h"
#include "sim/dynamics/pair.h"
#include "sim/dynamics/solver_bodies.h"
#include "sim/math/assert.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {
namespace {

ContactInfo describe_contact(const Manifold& manifold, const Body& a, const Body& b) {
    CRUMPLE_ASSERT(manifold.point_count >= 1 && &a != &b);
    const Length separation = to<Length>(std::ranges::min(manifold.points, {}, &ManifoldPoint::separation).separation);
    WorldPoint on_a = a.centre + rescaled<Length>(manifold.middle_a, a.build.scale);
    WorldPoint on_b = b.centre + rescaled<Length>(manifold.middle_b, b.build.scale);
    const Velocity velocity = b.velocity_at(on_b) - a.velocity_at(on_a);
    const Speed closing = -dot(velocity, manifold.normal);
    if (a.is_static() || b.is_static()) {
        // A static body has no arm. Its point is where the other's arrives, or straight across a small gap.
        const bool is_arriving = separation > 0.02_m && closing > length(velocity) / 16;
        const Offset across =
            is_arriving ? to<Length>(velocity * -(separation / closing)) : along(manifold.normal, separation);
        if (a.is_static()) on_a = on_b - across;
        if (b.is_static()) on_b = on_a + across;
    }
    return {a.id, b.id, manifold.part_a, manifold.part_b, on_a, on_b, manifold.normal, separation, closing};
}

// A spring's frequency is a share of the substep rate. Between dynamic bodies it must stay below sqrt(2) / 2 pi: past
// that, the slow swaying of a large stack, which two passes cannot resolve, grows instead of dying away.
// With a damping ratio of 3, a share of 0.2 gives a firmness of 0.90 and aims to close 17% of an overlap in each
// substep, and 0.4 gives 0.96 and 30%. Neither depends on the tick rate.
ContactSoftness contact_softness(const Timing& timing, Number share_of_rate) {
    const Softness softness = Softness::of_frequency(share_of_rate / timing.substep(), 3_number, timing.substep());
    CRUMPLE_ASSERT(softness.mass_scale > Number{} && softness.mass_scale < 1_number);
    CRUMPLE_ASSERT(softness.bias_rate * timing.substep() < 1_number);
    return {to<Tuning>(softness.bias_rate * 1_s), to<Ratio>(softness.mass_scale)};
}

void note_pushed_ways(const TouchingPair& pair, PushedWays& of_a, PushedWays& of_b) {
    if (of_a.is_limb == of_b.is_limb) return;
    const auto is_deep = [](const ManifoldPoint& point) { return point.separation < -to<Displacement>(0.01_m); };
    for (const Manifold& manifold : pair.manifolds) {
        if (std::ranges::any_of(manifold.points, is_deep))
            of_a.is_limb ? of_a.add(-manifold.normal) : of_b.add(manifold.normal);
    }
}

void keep_outcome(const ContactOutcome& outcome, Manifold& manifold) {
    CRUMPLE_ASSERT(manifold.point_count <= kMaxContactPoints);
    // A blow is over, and to start the next tick with it, perhaps at other points, could set a beam whirling.
    constexpr Speed kBlow = 3_mps;
    const bool is_blow = outcome.hit_speed > kBlow && std::ranges::max(outcome.impulses) > kBlow / 2;
    const auto kept = [is_blow](Speed impulse) { return is_blow ? Speed{} : impulse; };
    for (std::size_t point = 0; point < manifold.point_count; ++point) {
        manifold.points[point].separation = outcome.separations[point];
        manifold.points[point].impulse = kept(outcome.impulses[point]);
    }
    manifold.tangent_impulse = kept(outcome.tangent_impulse);
    manifold.bitangent_impulse = kept(outcome.bitangent_impulse);
    manifold.twist_impulse = kept(outcome.twist_impulse);
}

// Of one pair. A crush force is that of all the metal that faces one way, so the manifolds that crush into it share it.
// Otherwise a wreck of many blocks would be many times as hard as the whole car was.
void share_crush_force(std::span<WatchedContact> contacts, Duration tick) {
    if (contacts.size() < 2) return;
    const auto crushes = [tick](const WatchedContact& contact) {
        constexpr Length kLeastCrush = 0.02_m;
        const Length advance = to<Length>(contact.info.closing_speed * tick);
        return contact.rules.crush_depth > Length{} &&
               advance - std::max(contact.info.separation, Length{}) > kLeastCrush;
    };
    for (WatchedContact& contact : contacts) {
        if (!crushes(contact)) continue;
        const auto is_alongside = [&](const WatchedContact& other) {
            return dot(other.info.normal, contact.info.normal) > 0.5_ratio && crushes(other);
        };
        const auto sharers = static_cast<int>(std::ranges::count_if(contacts, is_alongside));
        contact.rules.crush_force = contact.rules.crush_force / std::max(sharers, 1);
    }
}

}  // namespace

Solver::Solver(BodyManager& manager, Simd simd)
    : manager_(manager),
      round_{manager,
             choose_kernels(simd),
             {.substep_seconds = Ratio::of(1, manager.timing.substep_rate()),
              .substep_rate = Tuning::of(manager.timing.substep_rate()),
              .widest_gap = Displacement::of(1'024, manager.timing.substep_rate()),
              .between_dynamic = contact_softness(manager.timing, 0.2_number),
              .against_immobile = contact_softness(manager.timing, 0.4_number)}},
      independent_(manager.workers.threads(), CellSolver(round_, nullptr)) {}

void Solver::solve(std::span<const TouchingPair> pairs, ContactHook& hook,
                   std::span<SubstepConstraint* const> constraints) {
    manager_.observer->begin(TickStage::kPrepare);
    SolverBodies& bodies = round_.bodies;
    cells_.list_bodies(manager_, pairs, bodies);
    load_bodies(manager_, bodies);
    brace_light_bodies(manager_, pairs, bodies);
    KernelContext& context = round_.context;
    context.velocities = bodies.velocities.data();
    context.movements = bodies.movements.data();
    context.kicks = bodies.kicks.data();
    context.retained = bodies.retained.data();
    context.inverse_inertias = bodies.inverse_inertias.data();
    context.locks = bodies.locks.data();
    context.first_dynamic = bodies.first_dynamic;

    list_contacts(pairs, hook);
    const SolverView view = round_.view();
    for (SubstepConstraint* constraint : constraints) constraint->prepare(view);
    cells_.deal_contacts(round_.contacts.entries, bodies);
    common_.prepare(cells_.common());

    manager_.observer->begin(TickStage::kSolve);
    common_.run_substeps(constraints);
    common_.finish();
    manager_.workers.for_ranges(cells_.independent().size(), 1, [this](std::size_t begin, std::size_t end, int thread) {
        for (const Cell& cell : cells_.independent().subspan(begin, end - begin)) {
            independent_[thread].prepare(cell);
            independent_[thread].run_substeps({});
            independent_[thread].finish();
        }
    });
}

void Solver::list_contacts(std::span<const TouchingPair> pairs, ContactHook& hook) {
    RoundContacts& contacts = round_.contacts;
    contacts.entries.clear();
    contacts.watched.clear();
    contacts.surfaces.clear();
    for (const TouchingPair& pair : pairs) {
        const BodySweep& a = manager_.bodies.sweep_of(pair.slot_a);
        const BodySweep& b = manager_.bodies.sweep_of(pair.slot_b);
        // ContactFinder has woken whatever is touched, but for rubble that stays where it is.
        CRUMPLE_ASSERT(a.is_free() || b.is_free());
        CRUMPLE_ASSERT(a.is_free() == (a.solver_index >= round_.bodies.first_dynamic));
        CRUMPLE_ASSERT(b.is_free() == (b.solver_index >= round_.bodies.first_dynamic));
        note_pushed_ways(pair, round_.bodies.pushed_ways[a.solver_index], round_.bodies.pushed_ways[b.solver_index]);
        const std::size_t first_watched = contacts.watched.size();
        for (Manifold& manifold : pair.manifolds) {
            // Made in place, since copying what was just written field by field stalls the processor.
            ContactEntry& contact = contacts.entries.emplace_back();
            contact.pair = pair.pair;
            contact.manifold = &manifold;
            contact.a = a.solver_index;
            contact.b = b.solver_index;
            contact.was_hit = pair.was_hit;
            if (a.has_special_surface || b.has_special_surface) note_surface(contact);
            if ((a.is_watched || b.is_watched) && !watch(contact, hook)) contacts.entries.pop_back();
        }
        if (a.is_watched || b.is_watched)
            share_crush_force(std::span(contacts.watched).subspan(first_watched), manager_.timing.tick());
    }
    if (contacts.outcomes.size() < contacts.entries.size()) contacts.outcomes.resize(contacts.entries.size());
}

void Solver::note_surface(ContactEntry& contact) {
    const std::optional<SurfaceContact> surface = surface_contact(*contact.manifold, manager_.bodies[contact.pair->a],
                                                                  manager_.bodies[contact.pair->b], manager_.timing);
    if (!surface) return;
    contact.surface = static_cast<std::uint32_t>(round_.contacts.surfaces.size());
    contact.is_conveyed = surface->is_conveyed;
    round_.contacts.surfaces.push_back(*surface);
}

bool Solver::watch(ContactEntry& contact, ContactHook& hook) {
    Pair& pair = *contact.pair;
    const Body& a = manager_.bodies[pair.a];
    const Body& b = manager_.bodies[pair.b];
    WatchedContact watched{
        describe_contact(*contact.manifold, a, b), {}, static_cast<std::uint32_t>(round_.contacts.entries.size() - 1)};
    hook.adjust(watched.info, watched.rules);
    const ContactRules& rules = watched.rules;
    CRUMPLE_ASSERT(rules.crush_depth >= Length{});
    const Tuning scale_a = a.is_dynamic() && !a.asleep ? rules.inverse_mass_scale_a : Tuning{};
    const Tuning scale_b = b.is_dynamic() && !b.asleep ? rules.inverse_mass_scale_b : Tuning{};
    const bool is_skipped = scale_a <= Tuning{} && scale_b <= Tuning{};
    pair.gives_way = pair.gives_way || is_skipped || rules.crush_depth > Length{};
    if (is_skipped) {
        // Nothing will track its separation.
        pair.invalidate();
        return false;
    }
    contact.watched = static_cast<std::uint32_t>(round_.contacts.watched.size());
    round_.contacts.watched.push_back(watched);
    return true;
}

Impulse Solver::impulse_of(std::size_t contact) const {
    const auto total = round_.contacts.outcomes[contact].total_impulse;
    if (total.raw == 0) return {};
    const Manifold& manifold = *round_.contacts.entries[contact].manifold;
    CRUMPLE_ASSERT(manifold.inverse_mass_a + manifold.inverse_mass_b > InverseMass{});
    return total / (manifold.inverse_mass_a + manifold.inverse_mass_b);
}

std::span<const SolvedContact> Solver::solved_contacts() {
    solved_.clear();
    for (const WatchedContact& watched : round_.contacts.watched) {
        const ContactEntry& contact = round_.contacts.entries[watched.contact];
        const Impulse impulse = impulse_of(watched.contact);
        const std::optional<Impulse>& cap = watched.rules.impulse_cap;
        // A cap can be too small to show in the solver's units. It has then given way if the bodies ran into each
        // other.
        const bool runs_in = wide(watched.info.separation) < watched.info.closing_speed * manager_.timing.tick() &&
                             watched.info.closing_speed > Speed{};
        const Impulse resolution = Speed{64} / (contact.manifold->inverse_mass_a + contact.manifold->inverse_mass_b);
        const bool capped = cap && (impulse > Impulse{} || runs_in) && impulse + resolution >= *cap * 0.998_number;
        if (capped) contact.pair->gives_way = true;
        if (capped || impulse > Impulse{}) solved_.push_back({watched.info, impulse, capped});
    }
    return solved_;
}

// Of one pair's contacts.
Hit Solver::describe_hit(std::size_t first, std::size_t end) const {
    CRUMPLE_ASSERT(first < end && end <= round_.contacts.entries.size());
    const std::span<const ContactOutcome> outcomes = std::span(round_.contacts.outcomes).subspan(first, end - first);
    const auto hardest = std::ranges::max_element(outcomes, {}, &ContactOutcome::hit_speed);
    CRUMPLE_ASSERT(hardest->hit_speed > Speed{});
    const ContactEntry& contact = round_.contacts.entries[first + (hardest - outcomes.begin())];
    const Body& a = manager_.bodies[contact.pair->a];
    const Body& b = manager_.bodies[contact.pair->b];
    // The manifold has the tick's last separations by now, and the bodies are still where they started.
    Manifold at_start = *contact.manifold;
    for (ManifoldPoint& point : at_start.points) point.separation = hardest->first_separation;
    const ContactInfo info = describe_contact(at_start, a, b);
    const Duration until_touch = std::clamp(info.separation / hardest->hit_speed, Duration{}, manager_.timing.tick());
    Hit hit{a.id,
            b.id,
            info.point_a + to<Length>(a.velocity * until_touch),
            info.normal,
            hardest->hit_speed,
            {},
            a.shape->material_of(info.part_a, a.traits.material).surface,
            b.shape->material_of(info.part_b, b.traits.material).surface};
    for (std::size_t index = first; index < end; ++index) hit.impulse += impulse_of(index);
    return hit;
}

void Solver::keep_contacts(std::vector<Hit>& hits) {
    constexpr std::size_t kContactsPerTask = 256;
    constexpr std::size_t kAhead = 8;
    const std::vector<ContactEntry>& contacts = round_.contacts.entries;
    const Speed least_speed = std::max(manager_.settings.hit_speed, 0.01_mps);
    is_hit_.resize(contacts.size());
    manager_.workers.for_ranges(contacts.size(), kContactsPerTask, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t index = begin; index < end; ++index) {
            if (index + kAhead < end)
                prefetch(contacts[index + kAhead].manifold, sizeof(Manifold) + kCacheLineBytes / 2);
            keep_outcome(round_.contacts.outcomes[index], *contacts[index].manifold);
            if (contacts[index].surface != ContactEntry::kPlain)
                contacts[index].manifold->rolling_impulse =
                    round_.contacts.surfaces[contacts[index].surface].rolling_impulse;
            is_hit_[index] = round_.contacts.outcomes[index].hit_speed >= least_speed ? 1 : 0;
        }
    });

    hits.clear();
    for (std::size_t first = 0, end = 0; first < contacts.size(); first = end) {
        bool is_hit = false;
        for (; end < contacts.size() && contacts[end].pair == contacts[first].pair; ++end) is_hit |= is_hit_[end] != 0;
        if (is_hit == contacts[first].was_hit) continue;
        if (is_hit) hits.push_back(describe_hit(first, end));
        contacts[first].pair->was_hit = is_hit;
    }
}

}  // namespace crumple::sim
