#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "sim/dynamics/colouring.h"
#include "sim/joints/joint_group.h"
#include "sim/joints/joint_lanes.h"
#include "sim/joints/rubble_bars.h"

namespace crumple::sim {

/// Solves the joints of the bodies that are awake. Batches and groups that share no dynamic body have one colour, and
/// are shared among the threads.
class JointSolver final : public SubstepConstraint {
public:
    explicit JointSolver(JointSet& set) : set_(set) {}

    void prepare(const SolverView& view) override;
    void warm_start(SolverView& view) override;
    void solve(SolverView& view, SolvePass pass) override;
    bool settle(SolverView& view, std::span<std::uint8_t> disturbed) override;
    void after_move(SolverView& view) override;
    void commit() override;

    /// Call it when a joint comes, goes, moves to another body or has its rules changed.
    void forget_joints() { plan_.forget(); }

private:
    /// A joint for a lane, or a group.
    struct Coloured {
        std::uint32_t colour = 0;
        /// JointLanes::sort_of(), or -1 for a group.
        int sort = 0;
        std::uint32_t index = 0;

        auto operator<=>(const Coloured&) const = default;
    };
    /// A batch or a group.
    struct Task {
        bool is_group = false;
        std::uint32_t index = 0;
    };
    /// The tasks of one colour.
    struct Stage {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        std::uint32_t joints = 0;
    };

    void colour_joints(const SolverView& view);
    void make_tasks(const SolverView& view);
    template <class Work>
    void run_stage(const Stage& stage, const SolverView& view, const Work& work);
    /// For a step that changes no body.
    void run_groups(void (JointGroup::*step)(const JointGroup::Setting&), const SolverView& view);
    /// With `is_again`, only what has been jolted since it was last solved.
    void solve_batch(std::uint32_t index, const SolverView& view, SolvePass pass, bool is_again);
    void solve_group(std::uint32_t index, const SolverView& view, SolvePass pass, bool is_again);
    void sweep(SolverView& view, SolvePass pass, bool is_again);
    void find_pinched_limbs(const SolverBodies& bodies);
    void hold_limb_spins(const SolverView& view) const;
    void note_jolt(std::uint32_t body, const SolverView& view);
    void prefetch_joints(std::size_t batch) const;
    void keep_outcome(std::uint32_t place, const JointOutcome& outcome, std::uint64_t& hash_change);

    JointSet& set_;
    JointPlan plan_;
    Rotors rotors_;
    RubbleBars bars_;
    std::vector<JointBatch> batches_;
    std::vector<JointLanes> lanes_;
    /// The first of these are in use. The others keep their memory.
    std::vector<JointGroup> groups_;
    std::vector<Task> tasks_;
    std::vector<Stage> stages_;
    /// Of this round, if it has joints.
    std::optional<SolverView> view_;
    /// For each task: what it adds to the set's hash.
    std::vector<std::uint64_t> hash_changes_;
    int substeps_left_ = 0;

    /// Counts the stages that have been solved. It is noted for each body's latest jolt, and for each task's latest
    /// turn.
    std::uint32_t clock_ = 0;
    std::vector<std::uint32_t> jolted_at_;
    std::vector<std::uint32_t> batch_solved_at_;
    std::vector<std::uint32_t> group_solved_at_;
    std::atomic<bool> is_jolted_ = false;

    /// A ragdoll's limb, and its velocity when it was last noted.
    struct WatchedLimb {
        std::uint32_t body = 0;
        /// At its scale.
        Speed fastest_spin;
        Velocity linear;
        Velocity angular;

        /// Returns whether it has changed by this much, in its speed and its spin together.
        bool note(const Screw<Speed>& velocity, Speed change);
    };
    std::vector<WatchedLimb> limbs_;
    /// By solver index.
    std::vector<PushedWays> pushed_ways_;
    std::vector<std::uint8_t> is_pinched_;

    Palette palette_;
    std::vector<Coloured> coloured_;
    std::vector<std::uint32_t> member_of_;
};

}  // namespace crumple::sim
