// One round: lists the contacts, and has each cell solved. solver_results.cpp reads the outcome.
#include "sim/dynamics/solver.h"

#include "sim/dynamics/bracing.h"
#include "sim/dynamics/integration.h"
#include "sim/dynamics/manifold_geometry.h"

namespace crumple::sim {
namespace {

// A spring's frequency is a share of the substep rate. Between dynamic bodies it must stay below sqrt(2) / 2 pi: past
// that, the slow swaying of a large stack, which two passes cannot resolve, grows instead of dying away.
ContactSoftness contact_softness(const Timing& timing, Number share_of_rate) {
    const Softness softness = Softness::of_frequency(share_of_rate / timing.substep(), 3_number, timing.substep());
    return {to<Tuning>(softness.bias_rate * 1_s), to<Ratio>(softness.mass_scale)};
}

}  // namespace

Solver::Solver(Stage& stage, Simd simd)
    : stage_(stage),
      round_{stage,
             choose_kernels(simd),
             {.substep_seconds = Ratio::of(1, stage.timing.substep_rate()),
              .substep_rate = Tuning::of(stage.timing.substep_rate()),
              .widest_gap = Displacement::of(1'024, stage.timing.substep_rate()),
              .between_dynamic = contact_softness(stage.timing, 0.2_number),
              .against_immobile = contact_softness(stage.timing, 0.4_number)}},
      independent_(stage.workers.threads(), CellSolver(round_, nullptr)) {}

void Solver::solve(std::span<const TouchingPair> pairs, ContactHook& hook,
                   std::span<SubstepConstraint* const> constraints) {
    stage_.observer->begin(TickStage::kPrepare);
    SolverBodies& bodies = round_.bodies;
    cells_.list_bodies(stage_, pairs, bodies);
    load_bodies(stage_, bodies);
    brace_light_bodies(stage_, pairs, bodies);
    KernelContext& context = round_.context;
    context.velocities = bodies.velocities.data();
    context.movements = bodies.movements.data();
    context.kicks = bodies.kicks.data();
    context.retained = bodies.retained.data();
    context.agilities = bodies.agilities.data();
    context.first_dynamic = bodies.first_dynamic;

    list_contacts(pairs, hook);
    const SolverView view(bodies, stage_.bodies, stage_.timing);
    for (SubstepConstraint* constraint : constraints) constraint->prepare(view);
    cells_.deal_contacts(round_.contacts.entries, bodies);
    common_.prepare(cells_.common());

    stage_.observer->begin(TickStage::kSolve);
    common_.run_substeps(constraints);
    common_.finish();
    stage_.workers.for_ranges(cells_.independent().size(), 1, [this](std::size_t begin, std::size_t end, int thread) {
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
    for (const TouchingPair& pair : pairs) {
        const BodySweep& a = stage_.bodies.sweep_of(pair.slot_a);
        const BodySweep& b = stage_.bodies.sweep_of(pair.slot_b);
        for (Manifold& manifold : pair.manifolds) {
            // Made in place, since copying what was just written field by field stalls the processor.
            ContactEntry& contact = contacts.entries.emplace_back();
            contact.pair = pair.pair;
            contact.manifold = &manifold;
            contact.a = a.solver_index;
            contact.b = b.solver_index;
            contact.was_hit = pair.was_hit;
            if ((a.is_watched || b.is_watched) && !watch(contact, hook)) contacts.entries.pop_back();
        }
    }
    if (contacts.outcomes.size() < contacts.entries.size()) contacts.outcomes.resize(contacts.entries.size());
}

bool Solver::watch(ContactEntry& contact, ContactHook& hook) {
    Pair& pair = *contact.pair;
    const Body& a = stage_.bodies[pair.a];
    const Body& b = stage_.bodies[pair.b];
    WatchedContact watched{
        describe_contact(*contact.manifold, a, b), {}, static_cast<std::uint32_t>(round_.contacts.entries.size() - 1)};
    hook.adjust(watched.info, watched.rules);
    const ContactRules& rules = watched.rules;
    const Tuning scale_a = a.is_dynamic() ? rules.inverse_mass_scale_a : Tuning{};
    const Tuning scale_b = b.is_dynamic() ? rules.inverse_mass_scale_b : Tuning{};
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

}  // namespace crumple::sim
