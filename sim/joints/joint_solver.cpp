#include "sim/joints/joint_solver.h"

#include <algorithm>
#include <cstdlib>

#include "sim/dynamics/worker_pool.h"
#include "sim/joints/joint_set.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// One pass is enough until a body is jolted by this much. Its other joints are then solved again, up to a limit.
constexpr Speed kJolt = 0.5_mps;
constexpr int kMostSweeps = 8;
// Contacts that change a limb's speed by less than this open its joints by under a millimetre in a substep.
constexpr Speed kUpset = 0.25_mps;
// Under 8 degrees in a substep.
constexpr AngularSpeed kFastestLimbSpin = 40_radps;
// A joint in a group costs about as much as a batch. Less work than this is not worth sharing.
constexpr std::size_t kJointsPerTask = 8;

}  // namespace

void JointSolver::colour_joints(const SolverView& view) {
    const std::size_t bodies = plan_.rotors().back() + 1;
    palette_.make_room(bodies);
    member_of_.assign(bodies, JointGroup::kNoMember);
    if (groups_.size() < plan_.group_count()) groups_.resize(plan_.group_count());
    coloured_.clear();
    for (std::uint32_t index = 0; index < plan_.group_count(); ++index) {
        groups_[index].assign(plan_.group(index), plan_, view.bodies(), member_of_);
        coloured_.push_back({palette_.take(groups_[index].dynamic_bodies()), -1, index});
    }
    for (const std::uint32_t place : plan_.in_lanes()) {
        const PlannedJoint& joint = plan_.joints()[place];
        coloured_.push_back({palette_.take(plan_.bodies_of(joint)), JointLanes::sort_of(*joint.joint), place});
    }
    for (const std::uint32_t body : plan_.rotors()) palette_.clear(body);
    std::ranges::sort(coloured_);
}

void JointSolver::make_tasks(const SolverView& view) {
    batches_.clear();
    lanes_.clear();
    tasks_.clear();
    stages_.clear();
    const Coloured* last = nullptr;
    for (const Coloured& item : coloured_) {
        const bool is_new_colour = last == nullptr || item.colour != last->colour;
        if (is_new_colour) stages_.push_back({static_cast<std::uint32_t>(tasks_.size())});
        if (item.sort < 0) {
            tasks_.push_back({true, item.index});
            stages_.back().joints += static_cast<std::uint32_t>(groups_[item.index].size());
        } else {
            if (is_new_colour || item.sort != last->sort || batches_.back().lanes == kBatchLanes) {
                tasks_.push_back({false, static_cast<std::uint32_t>(batches_.size())});
                ++stages_.back().joints;
                batches_.emplace_back();
                lanes_.emplace_back();
            }
            lanes_.back().add(batches_.back(), plan_, item.index, view);
        }
        stages_.back().end = static_cast<std::uint32_t>(tasks_.size());
        last = &item;
    }
}

template <class Work>
void JointSolver::run_stage(const Stage& stage, const SolverView& view, const Work& work) {
    const std::size_t count = stage.end - stage.begin;
    const std::size_t grain = std::max<std::size_t>(1, count * kJointsPerTask / stage.joints);
    view.tools().workers.for_ranges(count, grain, [&](std::size_t begin, std::size_t end, int) {
        for (const Task& task : std::span(tasks_).subspan(stage.begin + begin, end - begin)) work(task);
    });
}

void JointSolver::prefetch_joints(std::size_t batch) const {
    if (batch >= batches_.size()) return;
    for (std::size_t lane = 0; lane < batches_[batch].lanes; ++lane)
        plan_.joints()[lanes_[batch].place(lane)].joint->prefetch_state();
}

void JointSolver::run_groups(void (JointGroup::*step)(const JointGroup::Setting&), const SolverView& view) {
    constexpr std::size_t kGroupsPerTask = 64;
    view.tools().workers.for_ranges(plan_.group_count(), kGroupsPerTask, [&](std::size_t begin, std::size_t end, int) {
        for (JointGroup& group : std::span(groups_).subspan(begin, end - begin)) (group.*step)({plan_, rotors_, view});
    });
}

void JointSolver::prepare(const SolverView& view) {
    view_.reset();
    substeps_left_ = 0;
    if (set_.joints_.empty()) return;
    const bool is_new = plan_.update(set_, view);
    if (plan_.joints().empty()) return;
    if (is_new) {
        colour_joints(view);
        make_tasks(view);
        limbs_.clear();
        for (const std::uint32_t body : plan_.rotors()) {
            const Body& limb = *view.bodies().bodies[body];
            if (limb.traits.source != Source::kRagdoll) continue;
            limbs_.push_back({body, rescaled<Speed>(AngularVelocity{kFastestLimbSpin}, limb.build.scale).x});
        }
    }
    view_.emplace(view);
    hold_limb_spins(view);
    find_pinched_limbs(view.bodies());
    rotors_.prepare(plan_, view);
    bars_.prepare(plan_, view);
    substeps_left_ = view.timing().substeps;
    clock_ = 0;
    jolted_at_.assign(plan_.rotors().back() + 1, 0);
    batch_solved_at_.resize(batches_.size());
    group_solved_at_.resize(plan_.group_count());
    const BatchTools& tools = view.tools();
    for (const Stage& stage : stages_) {
        run_stage(stage, view, [&](const Task& task) {
            if (task.is_group) return groups_[task.index].prepare({plan_, rotors_, view});
            prefetch_joints(task.index + 1);
            lanes_[task.index].load(batches_[task.index], plan_, rotors_);
            lanes_[task.index].stiffen_moving_limbs(batches_[task.index], view.bodies(), is_pinched_);
            tools.kernels.joints->prepare(tools.context, rotors_.poses(), {&batches_[task.index], 1});
        });
    }
}

void JointSolver::warm_start(SolverView& view) {
    if (substeps_left_ == 0) return;
    const BatchTools& tools = view.tools();
    hold_limb_spins(view);
    run_groups(&JointGroup::begin_substep, view);
    rotors_.run(tools.kernels.joints->lead_rotors, view);
    bars_.warm_start(plan_, rotors_, view);
    for (const Stage& stage : stages_) {
        run_stage(stage, view, [&](const Task& task) {
            if (task.is_group) return groups_[task.index].warm_start({plan_, rotors_, view});
            tools.kernels.joints->warm_start(tools.context, rotors_.poses(), {&batches_[task.index], 1});
        });
    }
}

void JointSolver::after_move(SolverView& view) {
    if (substeps_left_ == 0) return;
    run_groups(&JointGroup::after_move, view);
    rotors_.run(view.tools().kernels.joints->turn_rotors, view);
    run_groups(&JointGroup::after_turn, view);
}

void JointSolver::note_jolt(std::uint32_t body, const SolverView& view) {
    if (body < view.bodies().first_dynamic || plan_.body(body).joints < 2 || plan_.body(body).is_in_one_group) return;
    jolted_at_[body] = clock_;
    if (!is_jolted_.load(std::memory_order_relaxed)) is_jolted_.store(true, std::memory_order_relaxed);
}

void JointSolver::solve_batch(std::uint32_t index, const SolverView& view, SolvePass pass, bool is_again) {
    JointBatch& batch = batches_[index];
    JointLanes& lanes = lanes_[index];
    const std::uint32_t solved_at = std::exchange(batch_solved_at_[index], clock_);
    const LaneArray whole = batch.is_enabled;
    if (is_again) {
        for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
            const bool is_jolted = std::max(jolted_at_[batch.body_a[lane]], jolted_at_[batch.body_b[lane]]) > solved_at;
            batch.is_enabled[lane] &= is_jolted ? 1 : 0;
        }
        lanes.stiffen_enabled_limbs(batch);
    }
    const JointKernels& kernels = *view.tools().kernels.joints;
    JointKernels::JointPass* kernel = pass == SolvePass::kBiased ? kernels.solve
                                      : is_again                 ? kernels.relax
                                                                 : kernels.aim_and_relax;
    kernel(view.tools().context, rotors_.poses(), {&batch, 1});
    const bool broke = lanes.give_way_if_overloaded(batch, plan_, view);
    if (is_again) batch.is_enabled = whole;
    std::int32_t most_change = 0;
    for (const std::int32_t change : batch.change) most_change = std::max(most_change, change);
    if (!broke && most_change < kJolt.raw) return;
    for (std::size_t lane = 0; lane < batch.lanes; ++lane) {
        if (broke && lanes.is_broken(lane)) batch.is_enabled[lane] = 0;
        if (batch.change[lane] < kJolt.raw) continue;
        note_jolt(static_cast<std::uint32_t>(batch.body_a[lane]), view);
        note_jolt(static_cast<std::uint32_t>(batch.body_b[lane]), view);
    }
}

void JointSolver::solve_group(std::uint32_t index, const SolverView& view, SolvePass pass, bool is_again) {
    JointGroup& group = groups_[index];
    const std::uint32_t solved_at = std::exchange(group_solved_at_[index], clock_);
    const auto is_jolted = [&](std::uint32_t body) { return jolted_at_[body] > solved_at; };
    if (is_again && std::ranges::none_of(group.dynamic_bodies(), is_jolted)) return;
    if (pass == SolvePass::kRelax && !is_again) group.aim({plan_, rotors_, view});
    if (group.solve({plan_, rotors_, view}, pass) < kJolt) return;
    for (const std::uint32_t body : group.dynamic_bodies()) note_jolt(body, view);
}

void JointSolver::sweep(SolverView& view, SolvePass pass, bool is_again) {
    is_jolted_ = false;
    for (const Stage& stage : stages_) {
        ++clock_;
        run_stage(stage, view, [&](const Task& task) {
            task.is_group ? solve_group(task.index, view, pass, is_again)
                          : solve_batch(task.index, view, pass, is_again);
        });
    }
}

void JointSolver::solve(SolverView& view, SolvePass pass) {
    if (substeps_left_ == 0) return;
    if (pass == SolvePass::kBiased) bars_.solve(view);
    for (int count = 0; count == 0 || (count < kMostSweeps && is_jolted_); ++count) sweep(view, pass, count > 0);
    if (pass == SolvePass::kRelax) {
        --substeps_left_;
        return;
    }
    for (WatchedLimb& limb : limbs_) limb.note(view.bodies().velocities[limb.body], kUpset);
}

// A ragdoll that is pressed from both sides may have no way to close its joints. Stiff ones, solved again and again,
// would wind up until they flung it out.
void JointSolver::find_pinched_limbs(const SolverBodies& bodies) {
    const std::size_t count = plan_.rotors().back() + 1;
    pushed_ways_.assign(count, {});
    is_pinched_.assign(count, 0);
    const auto ways_of_whole = [this](std::uint32_t limb) -> PushedWays& {
        return pushed_ways_[plan_.body(limb).mechanism];
    };
    for (const WatchedLimb& limb : limbs_) {
        // One that is braced under far more than a car is pinched before it has sunk in.
        const InverseMass inverse_mass = bodies.inverse_masses[limb.body];
        const bool is_crushed =
            inverse_mass < bodies.bodies[limb.body]->build.inverse_mass && inverse_mass * 3'000_kg < 1_number;
        ways_of_whole(limb.body).bits |= is_crushed ? PushedWays::kAll : bodies.pushed_ways[limb.body].bits;
    }
    for (const WatchedLimb& limb : limbs_) is_pinched_[limb.body] = ways_of_whole(limb.body).are_opposed() ? 1 : 0;
}

// On raw integers, since every limb comes here in every substep.
bool JointSolver::WatchedLimb::note(const Screw<Speed>& velocity, Speed change) {
    const auto largest_change = [](const Velocity& now, const Velocity& then) {
        return std::max({std::abs(std::int64_t{now.x.raw} - then.x.raw), std::abs(std::int64_t{now.y.raw} - then.y.raw),
                         std::abs(std::int64_t{now.z.raw} - then.z.raw)});
    };
    const bool has_changed =
        largest_change(velocity.linear, linear) + largest_change(velocity.angular, angular) >= change.raw;
    linear = velocity.linear;
    angular = velocity.angular;
    return has_changed;
}

// A substep cannot follow a limb that turns by much in it, and a limit would be passed before it was seen.
void JointSolver::hold_limb_spins(const SolverView& view) const {
    for (const WatchedLimb& limb : limbs_) {
        Velocity& spin = view.bodies().velocities[limb.body].angular;
        const std::int64_t bound = std::abs(std::int64_t{spin.x.raw}) + std::abs(std::int64_t{spin.y.raw}) +
                                   std::abs(std::int64_t{spin.z.raw});
        if (bound <= limb.fastest_spin.raw) continue;
        const Polar<Speed> whole = polar(spin);
        if (whole.length > limb.fastest_spin) spin = along(whole.direction, limb.fastest_spin);
    }
}

// Contacts have the last word in a pass, so a limb that is struck would leave its joints by the whole blow's speed. Its
// joints and contacts take turns until they agree.
bool JointSolver::settle(SolverView& view, std::span<std::uint8_t> disturbed) {
    if (substeps_left_ == 0 || limbs_.empty()) return false;
    const SolverBodies& bodies = view.bodies();
    hold_limb_spins(view);
    bool is_upset = is_jolted_;
    ++clock_;
    for (WatchedLimb& limb : limbs_) {
        if (!limb.note(bodies.velocities[limb.body], kUpset) || is_pinched_[limb.body] != 0 ||
            plan_.body(limb.body).is_in_one_group)
            continue;
        jolted_at_[limb.body] = clock_;
        is_upset = true;
    }
    if (!is_upset) return false;
    sweep(view, SolvePass::kBiased, true);
    bool has_changed_any = false;
    for (WatchedLimb& limb : limbs_) {
        if (!limb.note(bodies.velocities[limb.body], kUpset / 4)) continue;
        disturbed[limb.body] = 1;
        has_changed_any = true;
    }
    return has_changed_any;
}

void JointSolver::keep_outcome(std::uint32_t place, const JointOutcome& outcome, std::uint64_t& hash_change) {
    const PlannedJoint& joint = plan_.joints()[place];
    hash_change += JointSet::keep_outcome(*joint.joint, outcome);
    set_.loads_[place] = outcome.load;
    set_.loads_[place].is_watched = joint.is_watched;
}

void JointSolver::commit() {
    CRUMPLE_ASSERT(substeps_left_ == 0);
    set_.loads_.resize(view_ ? plan_.joints().size() : 0);
    if (!view_) return;
    const SolverView& view = *view_;
    rotors_.finish(view);
    hash_changes_.assign(tasks_.size(), 0);
    for (const Stage& stage : stages_) {
        run_stage(stage, view, [&](const Task& task) {
            std::uint64_t change = 0;
            if (task.is_group) {
                const JointGroup& group = groups_[task.index];
                for (std::size_t joint = 0; joint < group.size(); ++joint)
                    keep_outcome(group.place(joint), group.outcome(joint, {plan_, rotors_, view}), change);
            } else {
                prefetch_joints(task.index + 1);
                const JointBatch& batch = batches_[task.index];
                const JointLanes& lanes = lanes_[task.index];
                for (std::size_t lane = 0; lane < batch.lanes; ++lane)
                    keep_outcome(lanes.place(lane), lanes.outcome(batch, lane, plan_, rotors_, view.bodies()), change);
            }
            hash_changes_[&task - tasks_.data()] = change;
        });
    }
    for (std::size_t index = 0; index < plan_.rubble_bars().size(); ++index)
        keep_outcome(plan_.rubble_bars()[index], bars_.outcome(index), set_.hash_);
    for (const std::uint64_t change : hash_changes_) set_.hash_ += change;
}

}  // namespace crumple::sim
