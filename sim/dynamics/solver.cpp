// One round: lists the contacts, fills the batches and runs the substeps. solver_results.cpp reads the outcome.
#include "sim/dynamics/solver.h"

#include <algorithm>

#include "sim/dynamics/bracing.h"
#include "sim/dynamics/integration.h"
#include "sim/dynamics/manifold_geometry.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kBatchesPerTask = 4;
// Below this, nothing bounces, so that a ball comes to rest.
constexpr Speed kLeastBounce = 0.2_mps;
constexpr Manifold kEmptyManifold;

// A spring's frequency is a share of the substep rate. Between dynamic bodies it must stay below sqrt(2) / 2 pi: past
// that, the slow swaying of a large stack, which two passes cannot resolve, grows instead of dying away.
ContactSoftness contact_softness(const Timing& timing, Number share_of_rate) {
    const Softness softness = Softness::of_frequency(share_of_rate / timing.substep(), 3_number, timing.substep());
    return {to<Tuning>(softness.bias_rate * 1_s), to<Ratio>(softness.mass_scale)};
}

// Keeps the manifold's true impulses when the masses that they are divided by change.
void set_inverse_masses(Manifold& manifold, InverseMass a, InverseMass b) {
    if (a == manifold.inverse_mass_a && b == manifold.inverse_mass_b) return;
    const InverseMass before = manifold.inverse_mass_a + manifold.inverse_mass_b;
    if (before > InverseMass{}) {
        // A load that a body bore while it was braced would fling it away once it is light again.
        const Number scale = a + b > before * 2 ? Number{} : (a + b) / before;
        const auto rescale = [&](Speed& impulse) { impulse = to<Speed>(impulse * scale); };
        for (ManifoldPoint& point : manifold.points) rescale(point.impulse);
        rescale(manifold.tangent_impulse);
        rescale(manifold.bitangent_impulse);
        rescale(manifold.twist_impulse);
    }
    manifold.inverse_mass_a = a;
    manifold.inverse_mass_b = b;
    manifold.share_a = to<Ratio>(a / (a + b));
    manifold.share_b = Ratio::one() - manifold.share_a;
}

std::int32_t lane_impulse(Impulse impulse, const Manifold& manifold) {
    const Speed scaled = to<Speed>(impulse * (manifold.inverse_mass_a + manifold.inverse_mass_b));
    return std::clamp(scaled.raw, 0, ContactBatch::kUnlimited);
}

}  // namespace

Solver::Solver(Stage& stage, Simd simd)
    : stage_(stage),
      kernels_(choose_kernels(simd)),
      context_{.substep_seconds = Ratio::of(1, stage.timing.substep_rate()),
               .substep_rate = Tuning::of(stage.timing.substep_rate()),
               .widest_gap = Displacement::of(1'024, stage.timing.substep_rate()),
               .between_dynamic = contact_softness(stage.timing, 0.2_number),
               .against_immobile = contact_softness(stage.timing, 0.4_number)} {}

void Solver::solve(std::span<Pair* const> pairs, ContactHook& hook, std::span<SubstepConstraint* const> constraints) {
    load_bodies(stage_, bodies_);
    brace_light_bodies(stage_, pairs, bodies_);
    context_.velocities = bodies_.velocities.data();
    context_.movements = bodies_.movements.data();
    context_.kicks = bodies_.kicks.data();
    context_.retained = bodies_.retained.data();
    context_.agilities = bodies_.agilities.data();
    context_.first_dynamic = bodies_.first_dynamic;

    list_contacts(pairs, hook);
    colouring_.assign(contacts_, bodies_);
    if (batches_.size() < colouring_.batch_count()) batches_.resize(colouring_.batch_count());
    stage_.workers.for_ranges(colouring_.batch_count(), kBatchesPerTask,
                              [this](std::size_t begin, std::size_t end, int) {
                                  for (std::size_t index = begin; index < end; ++index) {
                                      fill_batch(index);
                                      kernels_.prepare(context_, {&batches_[index], 1});
                                  }
                              });
    run_substeps(constraints);
    bounce();
}

void Solver::list_contacts(std::span<Pair* const> pairs, ContactHook& hook) {
    contacts_.clear();
    watched_.clear();
    for (Pair* pair : pairs) {
        const BodySweep& a = stage_.bodies.sweep_of(slot_of(pair->a));
        const BodySweep& b = stage_.bodies.sweep_of(slot_of(pair->b));
        pair->gives_way = false;
        for (Manifold& manifold : pair->manifolds) {
            ContactEntry contact{pair, &manifold, a.solver_index, b.solver_index};
            if (a.is_watched || b.is_watched) {
                Watched watched{describe_contact(manifold, stage_.bodies[pair->a], stage_.bodies[pair->b]),
                                {},
                                static_cast<std::uint32_t>(contacts_.size())};
                hook.adjust(watched.info, watched.rules);
                const ContactRules& rules = watched.rules;
                const Tuning scale_a = a.is_dynamic ? rules.inverse_mass_scale_a : Tuning{};
                const Tuning scale_b = b.is_dynamic ? rules.inverse_mass_scale_b : Tuning{};
                const bool is_skipped = scale_a <= Tuning{} && scale_b <= Tuning{};
                pair->gives_way = pair->gives_way || is_skipped || rules.crush_depth > Length{};
                if (is_skipped) {
                    // Nothing will track its separation.
                    pair->invalidate();
                    continue;
                }
                contact.watched = static_cast<std::uint32_t>(watched_.size());
                watched_.push_back(watched);
            }
            contacts_.push_back(contact);
        }
    }
}

void Solver::fill_batch(std::size_t index) {
    ContactBatch& batch = batches_[index];
    const std::span<const std::uint32_t> lanes = colouring_.lanes_of(index);
    const ContactEntry& first = contacts_[lanes.front()];
    batch.is_against_immobile = std::min(first.a, first.b) < bodies_.first_dynamic;
    batch.lanes = 0;
    batch.points_in_use = 1;
    batch.has_rules = batch.has_restitution = false;
    batch.body_a.fill(0);
    batch.body_b.fill(0);
    batch.manifolds.fill(&kEmptyManifold);
    for (const std::uint32_t contact : lanes) {
        if (contact != Colouring::kEmptyLane) fill_lane(batch, batch.lanes++, contacts_[contact]);
    }
}

void Solver::fill_lane(ContactBatch& batch, std::size_t lane, const ContactEntry& contact) {
    Manifold& manifold = *contact.manifold;
    batch.body_a[lane] = static_cast<std::int32_t>(contact.a);
    batch.body_b[lane] = static_cast<std::int32_t>(contact.b);
    batch.manifolds[lane] = &manifold;
    if (manifold.point_count > 1 || manifold.restitution > Tuning{}) batch.points_in_use = kMaxContactPoints;
    batch.has_restitution = batch.has_restitution || manifold.restitution > Tuning{};
    const InverseMass a = bodies_.inverse_masses[contact.a];
    const InverseMass b = bodies_.inverse_masses[contact.b];
    if (contact.watched == ContactEntry::kUnwatched) {
        set_inverse_masses(manifold, a, b);
        return;
    }

    const ContactRules& rules = watched_[contact.watched].rules;
    const auto scaled = [](InverseMass value, Tuning scale) {
        return value * std::clamp(scale, Tuning{}, Tuning::one());
    };
    set_inverse_masses(manifold, scaled(a, rules.inverse_mass_scale_a), scaled(b, rules.inverse_mass_scale_b));
    const bool crushes = rules.crush_depth > Length{};
    if (!crushes && !rules.impulse_cap) return;
    if (!batch.has_rules) {
        batch.has_rules = true;
        batch.points_in_use = kMaxContactPoints;
        batch.budget.fill(ContactBatch::kUnlimited);
        batch.crush_impulse.fill(ContactBatch::kUnlimited);
        batch.crush_depth.fill(0);
    }
    if (rules.impulse_cap) batch.budget[lane] = lane_impulse(*rules.impulse_cap, manifold);
    if (crushes) {
        batch.crush_impulse[lane] = lane_impulse(rules.crush_force * stage_.timing.substep(), manifold);
        batch.crush_depth[lane] = to<Displacement>(std::min(rules.crush_depth, 32_m)).raw;
    }
}

void Solver::run_substeps(std::span<SubstepConstraint* const> constraints) {
    SolverView view(bodies_, stage_.bodies, stage_.timing);
    for (SubstepConstraint* constraint : constraints) constraint->prepare(view);
    for (int substep = 0; substep < stage_.timing.substeps; ++substep) {
        run_bodies(kernels_.integrate_velocities);
        for (SubstepConstraint* constraint : constraints) constraint->warm_start(view);
        run_colours(kernels_.warm_start);
        for (SubstepConstraint* constraint : constraints) constraint->solve(view, SolvePass::kBiased);
        run_colours(kernels_.solve);
        run_bodies(kernels_.integrate_positions);
        for (SubstepConstraint* constraint : constraints) constraint->solve(view, SolvePass::kRelax);
        run_colours(kernels_.relax);
    }
}

void Solver::run_bodies(Kernels::BodyPass* pass) {
    constexpr std::size_t kLanesPerTask = 1'024 * Kernels::kBodiesPerStep;
    stage_.workers.for_ranges(bodies_.velocities.size(), kLanesPerTask,
                              [&](std::size_t begin, std::size_t end, int) { pass(context_, begin, end); });
}

void Solver::run_colours(Kernels::BatchPass* pass) {
    for (const Colour& colour : colouring_.colours()) {
        stage_.workers.for_ranges(colour.batch_count, kBatchesPerTask, [&](std::size_t begin, std::size_t end, int) {
            pass(context_, std::span(batches_).subspan(colour.first_batch + begin, end - begin));
        });
    }
}

void Solver::bounce() {
    bool any_bounces = false;
    for (std::size_t index = 0; index < colouring_.batch_count(); ++index) {
        ContactBatch& batch = batches_[index];
        if (!batch.has_restitution) continue;
        batch.has_restitution = false;
        batch.rebound = {};
        for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
            for (std::size_t point = 0; point < batch.points_in_use; ++point) {
                batch.rebound[point][lane] = rebound_speed(contacts_[colouring_.lanes_of(index)[lane]], point).raw;
                if (batch.rebound[point][lane] > 0) any_bounces = batch.has_restitution = true;
            }
        }
    }
    if (any_bounces) run_colours(kernels_.bounce);
}

Speed Solver::rebound_speed(const ContactEntry& contact, std::size_t point) const {
    const ContactBatch& batch = batches_[contact.place / kBatchLanes];
    const std::size_t lane = contact.place % kBatchLanes;
    const Speed approach{batch.approach[point][lane]};
    const PointArrays& arrays = batch.points[point];
    if (approach < kLeastBounce || point >= contact.manifold->point_count) return {};
    // A point that is as near as one that pushed bounces with it, even if that one took all of the blow.
    const Displacement last_gap = std::max(Displacement{arrays.separation[lane]}, Displacement{});
    const auto pushed_as_near = [&](const PointArrays& other) {
        return other.total[lane] > 0 &&
               last_gap < std::max(Displacement{other.separation[lane]}, Displacement{}) + to<Displacement>(0.001_m);
    };
    if (std::ranges::none_of(batch.points, pushed_as_near)) return {};
    if (contact.pair->gives_way || (batch.has_rules && batch.budget[lane] < kLeastBounce.raw)) return {};

    // It meets the surface some time into the tick, faster than it started, and leaves from where it is now.
    const auto gravity_on = [&](std::uint32_t index) {
        return index < bodies_.first_dynamic ? Acceleration{} : dot(stage_.settings.gravity, contact.manifold->normal);
    };
    const auto pull = wide(gravity_on(contact.a) - gravity_on(contact.b)) * 2;
    const Displacement first_gap = std::max(Displacement{arrays.first_separation[lane]}, Displacement{});
    const Number restitution = contact.manifold->restitution;
    return to<Speed>(
        square_root((wide(approach) * approach + pull * first_gap) * restitution * restitution - pull * last_gap));
}

}  // namespace crumple::sim
