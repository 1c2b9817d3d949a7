#include "sim/dynamics/cell_solver.h"

#include <algorithm>
#include <utility>

#include "sim/math/assert.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {
namespace {

constexpr std::size_t kBatchesPerTask = 4;
// Below this, nothing bounces, so that a ball comes to rest.
constexpr Speed kLeastBounce = 0.2_mps;
constexpr Manifold kEmptyManifold;

// Keeps the manifold's true impulses when the masses that they are divided by change.
void set_inverse_masses(Manifold& manifold, InverseMass a, InverseMass b, bool crushes) {
    CRUMPLE_ASSERT(a >= InverseMass{} && b >= InverseMass{} && a + b > InverseMass{});
    if (a == manifold.inverse_mass_a && b == manifold.inverse_mass_b) return;
    const InverseMass before = manifold.inverse_mass_a + manifold.inverse_mass_b;
    if (before > InverseMass{}) {
        // A load that a body bore while it was braced would fling it away once it is light again.
        // One that it bore asleep is still there.
        const bool has_woken = !crushes &&
                               std::min(manifold.inverse_mass_a, manifold.inverse_mass_b) == InverseMass{} &&
                               std::min(a, b) > InverseMass{};
        const Number scale = a + b > before * (has_woken ? 16 : 2) ? Number{} : (a + b) / before;
        const auto rescale = [&](Speed& impulse) { impulse = to<Speed>(impulse * scale); };
        for (ManifoldPoint& point : manifold.points) rescale(point.impulse);
        rescale(manifold.tangent_impulse);
        rescale(manifold.bitangent_impulse);
        rescale(manifold.twist_impulse);
        for (int axis = 0; axis < 3; ++axis) rescale(manifold.rolling_impulse[axis]);
    }
    manifold.inverse_mass_a = a;
    manifold.inverse_mass_b = b;
    manifold.share_a = to<Ratio>(a / (a + b));
    manifold.share_b = Ratio::one() - manifold.share_a;
    CRUMPLE_ASSERT(manifold.share_a >= Ratio{} && manifold.share_b >= Ratio{});
}

// Two lanes that wrote to one body would lose one of the writes.
bool shares_a_dynamic_body(const ContactBatch& batch, std::size_t lanes, const ContactEntry& contact,
                           std::uint32_t first_dynamic) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        for (const std::int32_t index : {batch.body_a[lane], batch.body_b[lane]}) {
            const auto body = static_cast<std::uint32_t>(index);
            if (body >= first_dynamic && (body == contact.a || body == contact.b)) return true;
        }
    }
    return false;
}

Basis axes_of(const Manifold& manifold) {
    return {manifold.tangent, cross(manifold.normal, manifold.tangent), manifold.normal};
}

std::int32_t lane_impulse(Impulse impulse, const Manifold& manifold) {
    const Speed scaled = to<Speed>(impulse * (manifold.inverse_mass_a + manifold.inverse_mass_b));
    return std::clamp(scaled.raw, 0, ContactBatch::kUnlimited);
}

}  // namespace

void CellSolver::prepare(const Cell& cell) {
    constexpr std::size_t kBatchesInCache = 96;
    cell_ = cell;
    colouring_.assign(round_.contacts.entries, cell.contacts, round_.bodies);
    context_ = round_.context;
    context_.prefetches = colouring_.batch_count() > kBatchesInCache;
    if (batches_.size() < colouring_.batch_count()) batches_.resize(colouring_.batch_count());
    share(colouring_.batch_count(), kBatchesPerTask, [this](std::size_t begin, std::size_t end, int) {
        for (std::size_t index = begin; index < end; ++index) {
            prefetch_manifolds(index + 1);
            fill_batch(index);
            round_.kernels.prepare(context_, {&batches_[index], 1});
        }
    });
}

void CellSolver::run_substeps(std::span<SubstepConstraint* const> constraints) {
    const Kernels& kernels = round_.kernels;
    SolverView view = round_.view();
    for (int substep = 0; substep < round_.manager.timing.substeps; ++substep) {
        run_bodies(&Kernels::integrate_velocities);
        for (SubstepConstraint* constraint : constraints) constraint->warm_start(view);
        run_colours(kernels.warm_start);
        for (SubstepConstraint* constraint : constraints) constraint->solve(view, SolvePass::kBiased);
        run_colours(kernels.solve);
        for (SubstepConstraint* constraint : constraints) settle(*constraint, view);
        run_bodies(&Kernels::integrate_positions);
        for (SubstepConstraint* constraint : constraints) constraint->after_move(view);
        for (SubstepConstraint* constraint : constraints) constraint->solve(view, SolvePass::kRelax);
        run_colours(kernels.relax);
    }
}

void CellSolver::settle(SubstepConstraint& constraint, SolverView& view) {
    constexpr int kMostRounds = 64;
    disturbed_.resize(round_.bodies.size());
    const auto is_disturbed = [this](std::int32_t body) { return disturbed_[body] != 0; };
    for (int round = 0; round < kMostRounds && constraint.settle(view, disturbed_); ++round) {
        for (ContactBatch& batch : std::span(batches_).first(colouring_.batch_count())) {
            if (std::ranges::any_of(batch.body_a, is_disturbed) || std::ranges::any_of(batch.body_b, is_disturbed))
                round_.kernels.solve(context_, {&batch, 1});
        }
        std::ranges::fill(disturbed_, 0);
    }
}

void CellSolver::finish() {
    bounce();
    share(colouring_.batch_count(), 2 * kBatchesPerTask, [this](std::size_t begin, std::size_t end, int) {
        for (std::size_t index = begin; index < end; ++index) write_outcomes(index);
    });
}

void CellSolver::run_bodies(Kernels::BodyPass* Kernels::* pass) {
    constexpr std::size_t kBodiesPerPass = 512;
    for (const BodyRange& range : cell_.bodies) {
        CRUMPLE_ASSERT(range.begin <= range.end && range.end <= round_.bodies.size());
        share(range.end - range.begin, kBodiesPerPass, [&](std::size_t begin, std::size_t end, int) {
            // What does not fill a vector goes through the scalar kernel, which gives the same bits.
            const std::size_t whole = end - (end - begin) % Kernels::kBodiesPerStep;
            (round_.kernels.*pass)(context_, range.begin + begin, range.begin + whole);
            (scalar_kernels().*pass)(context_, range.begin + whole, range.begin + end);
        });
    }
}

// Those of one batch are far apart, and the entries that lead to them are fetched a batch earlier still.
void CellSolver::prefetch_manifolds(std::size_t batch) const {
    if (batch + 1 >= colouring_.batch_count()) return;
    for (const std::uint32_t contact : colouring_.lanes_of(batch)) {
        if (contact != Colouring::kEmptyLane)
            prefetch(round_.contacts.entries[contact].manifold, sizeof(Manifold) + kCacheLineBytes / 2);
    }
    for (const std::uint32_t contact : colouring_.lanes_of(batch + 1)) {
        if (contact != Colouring::kEmptyLane) prefetch(&round_.contacts.entries[contact]);
    }
}

void CellSolver::fill_batch(std::size_t index) {
    CRUMPLE_ASSERT(index < colouring_.batch_count());
    ContactBatch& batch = batches_[index];
    const std::span<const std::uint32_t> lanes = colouring_.lanes_of(index);
    CRUMPLE_ASSERT(lanes.front() != Colouring::kEmptyLane);
    const ContactEntry& first = round_.contacts.entries[lanes.front()];
    batch.is_against_immobile = std::min(first.a, first.b) < round_.bodies.first_dynamic;
    batch.lanes = 0;
    batch.points_in_use = 1;
    batch.has_rules = batch.has_restitution = batch.has_locks = batch.has_slip = batch.has_rolling = false;
    batch.body_a.fill(0);
    batch.body_b.fill(0);
    batch.manifolds.fill(&kEmptyManifold);
    for (const std::uint32_t contact : lanes) {
        if (contact == Colouring::kEmptyLane) break;
        const ContactEntry& entry = round_.contacts.entries[contact];
        fill_lane(batch, batch.lanes, entry);
        if (entry.surface != ContactEntry::kPlain) fill_surface(batch, batch.lanes, entry);
        ++batch.lanes;
    }
}

void CellSolver::fill_lane(ContactBatch& batch, std::size_t lane, const ContactEntry& contact) {
    CRUMPLE_ASSERT(lane < kBatchLanes);
    CRUMPLE_ASSERT(contact.a != contact.b && std::max(contact.a, contact.b) < round_.bodies.size());
    CRUMPLE_ASSERT(batch.is_against_immobile == (std::min(contact.a, contact.b) < round_.bodies.first_dynamic));
    CRUMPLE_ASSERT(!shares_a_dynamic_body(batch, lane, contact, round_.bodies.first_dynamic));
    Manifold& manifold = *contact.manifold;
    CRUMPLE_ASSERT(manifold.point_count >= 1 && manifold.point_count <= kMaxContactPoints);
    CRUMPLE_ASSERT(has_solvable_ranges(manifold));
    CRUMPLE_ASSERT(is_nearly_unit(manifold.normal) && is_nearly_unit(manifold.tangent));
    // A mean of two values at the limit can be rounded past it.
    CRUMPLE_ASSERT(manifold.friction >= Tuning{} && manifold.friction <= limits::kFriction + Tuning::one());
    batch.body_a[lane] = static_cast<std::int32_t>(contact.a);
    batch.body_b[lane] = static_cast<std::int32_t>(contact.b);
    batch.manifolds[lane] = &manifold;
    batch.point_counts[lane] = manifold.point_count;
    if (manifold.point_count > 1 || manifold.restitution > Tuning{}) batch.points_in_use = kMaxContactPoints;
    batch.has_restitution = batch.has_restitution || manifold.restitution > Tuning{};
    if (!round_.bodies.locks[contact.a].empty() || !round_.bodies.locks[contact.b].empty()) batch.has_locks = true;
    const InverseMass a = round_.bodies.inverse_masses[contact.a];
    const InverseMass b = round_.bodies.inverse_masses[contact.b];
    if (contact.watched == ContactEntry::kUnwatched) {
        set_inverse_masses(manifold, a, b, false);
        return;
    }

    CRUMPLE_ASSERT(contact.watched < round_.contacts.watched.size());
    const ContactRules& rules = round_.contacts.watched[contact.watched].rules;
    const auto scaled = [](InverseMass value, Tuning scale) {
        return value * std::clamp(scale, Tuning{}, Tuning::one());
    };
    const bool crushes = rules.crush_depth > Length{};
    set_inverse_masses(manifold, scaled(a, rules.inverse_mass_scale_a), scaled(b, rules.inverse_mass_scale_b), crushes);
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
        batch.crush_impulse[lane] = lane_impulse(rules.crush_force * round_.manager.timing.substep(), manifold);
        batch.crush_depth[lane] = to<Displacement>(std::min(rules.crush_depth, 32_m)).raw;
    }
}

void CellSolver::fill_surface(ContactBatch& batch, std::size_t lane, const ContactEntry& contact) const {
    const SurfaceContact& surface = round_.contacts.surfaces[contact.surface];
    if (!std::exchange(batch.has_slip, true)) batch.slip = batch.slip_step = {};
    for (std::size_t tangent = 0; tangent < batch.slip.size(); ++tangent) {
        batch.slip[tangent][lane] = surface.slip[tangent].raw;
        batch.slip_step[tangent][lane] = surface.slip_step[tangent].raw;
    }
    if (surface.rolling_resistance == Tuning{}) return;
    if (!std::exchange(batch.has_rolling, true)) {
        batch.rolling_resistance = batch.radius_a = batch.radius_b = {};
        for (RowArrays& row : batch.rolling) row.impulse = {};
    }
    batch.rolling_resistance[lane] = surface.rolling_resistance.raw;
    batch.radius_a[lane] = surface.radius_a.raw;
    batch.radius_b[lane] = surface.radius_b.raw;
    const Vec3<Speed> impulse = unrotate(axes_of(*contact.manifold), contact.manifold->rolling_impulse);
    for (int axis = 0; axis < 3; ++axis) batch.rolling[axis].impulse[lane] = impulse[axis].raw;
}

void CellSolver::run_colours(Kernels::BatchPass* pass) {
    for (const Colour& colour : colouring_.colours()) {
        CRUMPLE_ASSERT(colour.first_batch + colour.batch_count <= colouring_.batch_count());
        share(colour.batch_count, kBatchesPerTask, [&](std::size_t begin, std::size_t end, int) {
            pass(context_, std::span(batches_).subspan(colour.first_batch + begin, end - begin));
        });
    }
}

void CellSolver::bounce() {
    bool any_bounces = false;
    for (std::size_t index = 0; index < colouring_.batch_count(); ++index) {
        ContactBatch& batch = batches_[index];
        if (!batch.has_restitution) continue;
        batch.has_restitution = false;
        batch.rebound = {};
        for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
            for (std::size_t point = 0; point < batch.points_in_use; ++point) {
                batch.rebound[point][lane] = rebound_speed(index, lane, point).raw;
                if (batch.rebound[point][lane] > 0) any_bounces = batch.has_restitution = true;
            }
        }
    }
    if (any_bounces) run_colours(round_.kernels.bounce);
}

Speed CellSolver::rebound_speed(std::size_t index, std::size_t lane, std::size_t point) const {
    const ContactEntry& contact = round_.contacts.entries[colouring_.lanes_of(index)[lane]];
    const ContactBatch& batch = batches_[index];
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
    const auto gravity_on = [&](std::uint32_t body) {
        return body < round_.bodies.first_dynamic ? Acceleration{}
                                                  : dot(round_.manager.settings.gravity, contact.manifold->normal) *
                                                        round_.bodies.bodies[body]->traits.gravity_scale;
    };
    const auto pull = wide(gravity_on(contact.a) - gravity_on(contact.b)) * 2;
    const Displacement first_gap = std::max(Displacement{arrays.first_separation[lane]}, Displacement{});
    const Number restitution = contact.manifold->restitution;
    return to<Speed>(
        square_root((wide(approach) * approach + pull * first_gap) * restitution * restitution - pull * last_gap));
}

void CellSolver::write_outcomes(std::size_t index) {
    const ContactBatch& batch = batches_[index];
    for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
        ContactOutcome outcome{.tangent_impulse = {batch.sliding[0].impulse[lane]},
                               .bitangent_impulse = {batch.sliding[1].impulse[lane]},
                               .twist_impulse = {batch.twisting.impulse[lane]},
                               .first_separation = ManifoldPoint::kUnused};
        for (std::size_t point = 0; point < batch.point_counts[lane]; ++point) {
            const PointArrays& arrays = batch.points[point];

            CRUMPLE_ASSERT(arrays.row.impulse[lane] >= 0 && arrays.total[lane] >= 0 &&
                           arrays.total[lane] <= ContactBatch::kUnlimited);
            outcome.separations[point] = {std::min(arrays.separation[lane], ManifoldPoint::kUnused.raw - 1)};
            outcome.impulses[point] = {arrays.row.impulse[lane] +
                                       (batch.has_rules ? batch.stop_impulse[point][lane] : 0)};
            outcome.first_separation = std::min(outcome.first_separation, Displacement{arrays.first_separation[lane]});
            outcome.total_impulse.raw += arrays.total[lane];
            outcome.hit_speed =
                std::max(outcome.hit_speed, Speed{arrays.total[lane] > 0 ? batch.approach[point][lane] : 0});
        }
        const std::uint32_t contact = colouring_.lanes_of(index)[lane];
        round_.contacts.outcomes[contact] = outcome;
        if (!batch.has_rolling || batch.rolling_resistance[lane] == 0) continue;
        const ContactEntry& entry = round_.contacts.entries[contact];
        Vec3<Speed> rolling;
        for (int axis = 0; axis < 3; ++axis) rolling[axis] = {batch.rolling[axis].impulse[lane]};
        round_.contacts.surfaces[entry.surface].rolling_impulse = rotate(axes_of(*entry.manifold), rolling);
    }
}

}  // namespace crumple::sim
