// Which joints are awake, and how each is solved.
//
// Most balls, hinges and welds go into lanes (joint_batch.h), and are solved in turn, as contacts are. But such a
// solver hands a load on by only the lighter body's share in each pass, and its 32 bits have no room for a needle or a
// long arm. So a mechanism with uneven masses or slender bodies, or with any joint that has no lane, is one JointGroup,
// whose joints are solved all at once. So is one with a weld between other joints, which would sag. In a mechanism that
// is too large for that, such as a net, each joint that has no lane is a group of its own. So it is in a ragdoll.
// A mechanism that is only rubble and its reinforcing bars goes to RubbleBars.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/dynamics/constraint.h"
#include "sim/joints/built_joint.h"
#include "sim/math/inline_vector.h"

namespace crumple::sim {

class JointSet;

struct PlannedEnd {
    /// A solver index: 0 for an end that cannot move.
    std::uint32_t body = 0;
    /// Along its body's principal axes, from its centre of mass. An end that cannot move has its frame in the world.
    Offset arm;
    Quat frame;
};

struct PlannedJoint {
    static constexpr std::uint32_t kNone = 0xffffffff;

    BuiltJoint* joint = nullptr;
    std::array<PlannedEnd, 2> ends;
    /// Where the end is that cannot move, if there is one.
    WorldPoint anchor;
    /// The place in the plan of the joint that it is coupled to, and for a rope, of the one that is coupled to it.
    std::uint32_t partner = kNone;
    std::uint32_t reeved_by = kNone;
    /// As in a JointLoad.
    bool is_watched = false;
    bool is_rubble_bar = false;
};

/// What the plan knows of an awake body, by solver index.
struct PlannedBody {
    std::uint32_t joints = 0;
    /// Its joints all lead to one other body, so none of them bears more than it.
    bool is_leaf = true;
    /// It may quiver about its joints. One that has only a pivot on what it cannot move swings about that instead.
    bool may_quiver = false;
    /// All of its joints are in one group.
    bool is_in_one_group = false;
    /// The same for all the bodies that joints connect: the solver index of one of them.
    std::uint32_t mechanism = 0;
    /// How far its joints are from each of its principal axes.
    Offset reach;
};

/// A hard pull makes a light body quiver about its joints faster than a substep can follow, which would blow up. This
/// is an inverse inertia that is low enough. `pull` is the sum of the sizes of its joints' impulses in a substep.
Vec3<InverseInertia> steadied_inverse_inertia(const Body& body, const PlannedBody& planned, InverseMass inverse_mass,
                                              Impulse pull, Duration substep);

/// The plan depends on the state of the world alone, and is kept for as long as it would come out the same.
class JointPlan {
public:
    /// Returns whether the plan is a new one.
    bool update(JointSet& set, const SolverView& view);
    /// Call it when a joint comes, goes or changes.
    void forget() { is_stale_ = true; }

    /// In order of id.
    std::span<const PlannedJoint> joints() const { return joints_; }
    const PlannedBody& body(std::uint32_t index) const { return bodies_[index]; }
    /// The solver indices of the bodies that have joints.
    std::span<const std::uint32_t> rotors() const { return rotors_; }
    /// Places in joints().
    std::span<const std::uint32_t> in_lanes() const { return in_lanes_; }
    std::span<const std::uint32_t> rubble_bars() const { return rubble_bars_; }
    std::size_t group_count() const { return group_ends_.size(); }
    std::span<const std::uint32_t> group(std::size_t index) const;
    /// The dynamic bodies that a joint pushes, with those of its partner.
    InlineVector<std::uint32_t, 4> bodies_of(const PlannedJoint& joint) const;

private:
    /// All that the plan depends on, of a body that is awake and tied.
    struct Key {
        std::uint64_t fixed_hash = 0;
        InverseMass inverse_mass;
        std::uint32_t index = 0;
        bool is_fast = false;

        bool operator==(const Key&) const = default;
    };
    struct Scratch {
        bool is_fast = false;
        std::uint32_t neighbour = 0;
        std::uint32_t first_use = 0;
        std::uint32_t uses = 0;
        std::uint32_t visit = 0;
        std::uint32_t first_place = 0;
    };

    void list_joints(JointSet& set, const SolverView& view);
    void find_partners();
    void list_uses();
    void place_anchors(const JointSet& set, const SolverView& view);
    /// Lists in `mechanism_` the joints that one is connected to by dynamic bodies, nearest first.
    void spread_from(std::uint32_t joint);
    bool is_uneven(const SolverBodies& bodies) const;
    bool is_whippy(const SolverBodies& bodies) const;
    bool is_affordable();
    bool fits_a_lane(const PlannedJoint& joint, const SolverBodies& bodies) const;
    void deal_mechanism(const SolverBodies& bodies);

    bool is_stale_ = true;
    std::vector<Key> keys_;
    std::vector<Key> keys_now_;
    std::uint32_t first_dynamic_ = 0;
    std::vector<PlannedJoint> joints_;
    /// Those with an end on a body that is at rest, which can be put elsewhere.
    std::vector<std::uint32_t> anchored_;
    std::vector<PlannedBody> bodies_;
    std::vector<std::uint32_t> rotors_;
    std::vector<std::uint32_t> in_lanes_;
    std::vector<std::uint32_t> rubble_bars_;
    std::vector<std::uint32_t> grouped_;
    std::vector<std::uint32_t> group_ends_;

    std::vector<BuiltJoint*> awake_;
    std::vector<Scratch> scratch_;
    /// Each body's joints.
    std::vector<std::uint32_t> uses_;
    std::vector<std::uint32_t> joint_visits_;
    std::uint32_t visit_ = 0;
    std::vector<std::uint32_t> mechanism_;
};

}  // namespace crumple::sim
