#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/joints/energy_guard.h"
#include "sim/joints/group_rows.h"
#include "sim/joints/joint_layout.h"
#include "sim/joints/joint_plan.h"
#include "sim/joints/rotors.h"

namespace crumple::sim {

/// Joints of any kinds, whose rows are solved all at once by Cholesky's method. So they hold any ratio of masses, and
/// any shape. A substep has the same steps as it has for joints in lanes (joint_batch.h).
class JointGroup {
public:
    /// What a group works with in a round.
    struct Setting {
        const JointPlan& plan;
        const Rotors& rotors;
        const SolverView& view;
    };

    /// Once for a plan. `member_of` has room for every body of the plan, and is all kNoMember before and after.
    void assign(std::span<const std::uint32_t> places, const JointPlan& plan, const SolverBodies& bodies,
                std::span<std::uint32_t> member_of);
    static constexpr std::uint32_t kNoMember = 0xffffffff;
    /// The solver indices of its dynamic bodies.
    std::span<const std::uint32_t> dynamic_bodies() const { return dynamic_bodies_; }

    void prepare(const Setting& setting);
    /// Before the rotors' lead, and after it.
    void begin_substep(const Setting& setting) { guard_.note_others(setting.view.bodies()); }
    void warm_start(const Setting& setting);
    /// While the bodies still have the velocities that they moved at.
    void after_move(const Setting& setting);
    /// As soon as they have turned.
    void after_turn(const Setting& setting) { guard_.note_turn(setting.view.bodies(), setting.rotors); }
    /// Before the relaxing pass.
    void aim(const Setting& setting);
    /// Returns about how much it changed a body's speed.
    Speed solve(const Setting& setting, SolvePass pass);

    std::size_t size() const { return joints_.size(); }
    std::uint32_t place(std::size_t joint) const { return joints_[joint].place; }
    JointOutcome outcome(std::size_t joint, const Setting& setting) const;

private:
    struct Entry {
        /// In the plan.
        std::uint32_t place = 0;
        /// Of its ends, and of its partner's.
        std::array<std::uint32_t, 4> members{};
        /// For a rope that is reeved: the entry of the rope that shares its pulley.
        std::uint32_t reeved_by = kNoMember;
        /// The mass that it may have to bear, and at how long an arm.
        Mass load;
        Length lever;

        std::uint32_t first_row = 0;
        std::uint32_t end_row = 0;
        /// Of its ends, and of its partner's.
        std::array<FineVector, 4> arms;
        /// The distance between a tether's ends, and between its partner's.
        std::array<Length, 2> spans;
        SineCosine mark;
        Number slip;
        /// With its locks held, for each servo.
        std::array<Number, 3> servo_responses;
        /// In the substeps that are over.
        JointImpulses spent;
        bool is_broken = false;
    };

    /// What a member is taken to weigh. See steadied_inverse_inertia().
    struct Heft {
        Vec3<InverseInertia> inverse_inertia;
        /// Of its inverse mass.
        Number push_share = 1_number;
    };
    /// As the last tick left it; to suit the last substep's pull; or only to be heavier.
    enum class Steadying : std::uint8_t { kResume, kFollow, kRaise };

    /// How hard its joints pull on a member.
    struct Strain {
        Impulse pull;
        Mass tether_stiffness;
        Heft heft;
        /// Its spin as the substep began.
        FineVector spin;
    };

    void weigh_loads(const JointPlan& plan, const SolverBodies& bodies);
    JointConfiguration configuration_of(const PlannedJoint& joint, const Setting& setting) const;
    void lay_out_rows(const Setting& setting);
    void fill_terms(const Entry& entry, const RowLayout& layout, GroupRows::Row& row) const;
    void load_impulses(const Setting& setting);
    void find_pulls(const JointPlan& plan);
    /// Nothing for a member that the group does not steady.
    std::optional<Heft> heft_for_pull(std::size_t member, const Setting& setting) const;
    bool needs_steadying(const Setting& setting);
    void steady_members(const Setting& setting, Steadying steadying);
    void weigh_rows(const Setting& setting);
    void find_servo_responses(const Setting& setting);
    std::array<FineVector, 2> swerves_of(const Entry& entry, Number substep) const;
    void aim_rows(const Setting& setting, SolvePass pass);
    bool break_weakest(const Setting& setting);
    Energy supplied_work(const Setting& setting) const;
    JointImpulses impulses_of(const Entry& entry) const;

    std::vector<Entry> joints_;
    std::vector<std::uint32_t> dynamic_bodies_;
    std::vector<Strain> strains_;
    std::vector<RowLayout> layouts_;
    std::vector<std::uint32_t> first_rows_;
    GroupRows rows_;
    /// It has no bodies unless the group is a whole mechanism.
    EnergyGuard guard_;
    bool is_anchored_ = false;
    bool can_break_ = false;
    /// That are over.
    int substeps_ = 0;
};

}  // namespace crumple::sim
