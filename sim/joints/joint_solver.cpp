#include "sim/joints/joint_solver.h"

#include "sim/math/assert.h"
#include "sim/math/prefetch.h"

namespace crumple::sim {
namespace {

// One pass is enough until a body is jolted by this much. Its other joints are then solved again, up to a limit.
constexpr Fine kJolt = Fine::of(0.5_mps);
constexpr int kMostSweeps = 8;
// A joint that changes speeds by less has added little that needs relaxing, so that can wait for the last substep.
// But one at a limit would bounce off it, unless it has friction.
constexpr Fine kCalm = Fine::of(0.1_mps);

// As for contacts, the frequency is a share of the substep rate.
RowSoftness firmness_at(const Timing& timing, Number share_of_rate) {
    return RowSoftness::of(Softness::of_frequency(share_of_rate / timing.substep(), 2_number, timing.substep()));
}

ActiveJoint::End end_in(const SolverView& view, const JointEnd& end) {
    if (end.body == BodyId::kNone) return {.centre = WorldPoint{} + end.point, .frame = end.frame};
    CRUMPLE_ASSERT(view.find(end.body) != nullptr);
    const Body& body = *view.find(end.body);
    const SolverIndex index = view.index_of(end.body);
    const Offset arm = rotate(body.basis, end.point - body.mass.centre);
    if (index == SolverIndex::kImmobile) return {.centre = body.centre + arm, .frame = body.rotation * end.frame};
    return {index, body.centre, arm, body.rotation * end.frame};
}

}  // namespace

JointSolver::JointSolver(JointSet& set, const Timing& timing)
    : set_(set),
      substep_(timing.substep()),
      between_dynamic_(firmness_at(timing, 0.2_number)),
      against_immobile_(firmness_at(timing, 0.4_number)) {}

void JointSolver::list_awake_joints(const SolverBodies& bodies) {
    tied_now_.clear();
    for (const Body* body : std::span(bodies.bodies).subspan(bodies.first_dynamic)) {
        if (body->is_tied()) tied_now_.push_back(body->id);
    }
    if (tied_now_ == tied_) return;
    tied_ = tied_now_;
    awake_.clear();
    for (const BodyId body : tied_) {
        for (const JointId id : set_.on_body(body)) awake_.push_back(set_.joints_.at(id).get());
    }
    std::ranges::sort(awake_, {}, &Joint::id);
    awake_.erase(std::unique(awake_.begin(), awake_.end()), awake_.end());
}

void JointSolver::prepare(const SolverView& view) {
    active_.clear();
    if (set_.joints_.empty()) return;
    const SolverBodies& bodies = view.bodies();
    first_dynamic_ = bodies.first_dynamic;
    list_awake_joints(bodies);

    for (std::size_t index = 0; index < awake_.size(); ++index) {
        BuiltJoint* joint = awake_[index];
        if (index + 2 < awake_.size()) prefetch(awake_[index + 2], sizeof(BuiltJoint));
        if (joint->broken || joint->ends[0].body == joint->ends[1].body) continue;
        const std::array ends{end_in(view, joint->ends[0]), end_in(view, joint->ends[1])};
        CRUMPLE_ASSERT(std::max(ends[0].index, ends[1].index) >= SolverIndex{first_dynamic_});
        const bool both_move = std::min(ends[0].index, ends[1].index) >= SolverIndex{first_dynamic_};
        active_.emplace_back(*joint, ends, view, substep_, both_move ? between_dynamic_ : against_immobile_);
    }
    clock_ = 0;
    substeps_left_ = view.timing().substeps;
    is_calm_.resize(active_.size());
    solved_at_.assign(active_.size(), 0);
    jolted_at_.assign(active_.empty() ? 0 : bodies.size(), 0);
}

void JointSolver::warm_start(SolverView& /*view*/) {
    for (ActiveJoint& joint : active_) joint.warm_start();
}

bool JointSolver::solve_one(std::size_t index, SolvePass pass) {
    CRUMPLE_ASSERT(index < active_.size());
    ActiveJoint& joint = active_[index];
    solved_at_[index] = ++clock_;
    const Fine change = joint.solve(pass);
    is_calm_[index] = change < kCalm && (joint.joint().rules.friction > Number{} || !joint.is_at_a_limit()) ? 1 : 0;
    if (change < kJolt) return false;
    for (std::size_t end = 0; end < 2; ++end) {
        const auto body = static_cast<std::uint32_t>(joint.index(end));
        if (body >= first_dynamic_) jolted_at_[body] = clock_;
    }
    return true;
}

void JointSolver::solve(SolverView& view, SolvePass pass) {
    if (pass == SolvePass::kRelax) --substeps_left_;
    CRUMPLE_ASSERT(active_.empty() || substeps_left_ >= 0);
    bool is_jolted = false;
    for (std::size_t index = 0; index < active_.size(); ++index) {
        if (pass == SolvePass::kRelax) active_[index].follow(view);
        if (pass == SolvePass::kRelax && substeps_left_ > 0 && is_calm_[index] != 0) continue;
        is_jolted = solve_one(index, pass) || is_jolted;
    }
    // Back and forth, so that a jolt travels along a chain in either direction.
    for (int sweep = 1; is_jolted && sweep < kMostSweeps; ++sweep) {
        is_jolted = false;
        for (std::size_t step = 0; step < active_.size(); ++step) {
            const std::size_t index = sweep % 2 == 0 ? step : active_.size() - 1 - step;
            const auto jolt_on = [&](std::size_t end) {
                return jolted_at_[static_cast<std::uint32_t>(active_[index].index(end))];
            };
            if (std::max(jolt_on(0), jolt_on(1)) > solved_at_[index]) is_jolted = solve_one(index, pass) || is_jolted;
        }
    }
    if (pass == SolvePass::kBiased) return;
    for (ActiveJoint& joint : active_) joint.finish_substep();
}

void JointSolver::commit() {
    CRUMPLE_ASSERT(active_.empty() || substeps_left_ == 0);
    set_.loads_.clear();
    for (const ActiveJoint& joint : active_) {
        set_.set_impulses(joint.joint(), joint.impulses());
        set_.loads_.push_back(joint.load());
    }
}

}  // namespace crumple::sim
