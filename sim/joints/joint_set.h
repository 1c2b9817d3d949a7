#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "sim/joints/joint.h"
#include "sim/math/id_map.h"

namespace crumple::sim {

class Dynamics;
class JointSolver;
class SubstepConstraint;
struct BuiltJoint;
struct JointOutcome;

/// The joints between the bodies of a Dynamics. It keeps their links, so that joined bodies sleep and wake together.
/// A joint whose bodies sleep costs nothing.
///
/// Arguments are trusted: ids name what exists, and what comes from a file has been through validation.h.
class JointSet {
public:
    explicit JointSet(Dynamics& dynamics);
    ~JointSet();

    bool has_room_for(std::size_t more) const { return joints_.size() + more <= limits::kJoints; }
    bool is_full() const { return !has_room_for(1); }
    const Joint* find(JointId id) const;
    const Joint& operator[](JointId id) const;
    /// Those with an end on a body, broken ones too, in order. It lasts until the next change.
    std::span<const JointId> on_body(BodyId body) const;
    /// Whether a joint that is not broken has an end on it.
    bool holds(BodyId body) const;
    /// How many of those hold it to the world itself.
    std::uint32_t world_ties_of(BodyId body) const;
    /// The joints that it is coupled to, or that are coupled to it.
    std::vector<JointId> coupled_with(JointId id) const;
    /// The place and frame of one end, 0 or 1.
    Pose pose_of(const Joint& joint, std::size_t end) const;

    /// There must be room, and one of the ends must have a body. The joint's own id is not read.
    JointId add(Joint joint);
    void remove(JointId id);
    /// These wake its bodies.
    void set_rules(JointId id, const JointRules& rules, Speed winding = {});
    void set_end(JointId id, std::size_t end, const JointEnd& place);
    void break_joint(JointId id);
    /// Breaks the joint, and leaves this end in the world where it is. Call it before the end's body is removed.
    void let_go(JointId id, std::size_t end);
    /// Told of each joint that has broken, or whose end has moved. It must not change the set.
    void watch(std::function<void(const Joint&)> watcher) { watchers_.push_back(std::move(watcher)); }

    SubstepConstraint& constraint();
    /// After each step: breaks what could not hold, and keeps awake what a motor drives.
    void finish_step();
    /// Of the last step, in order of id. A joint in one may be gone.
    std::span<const JointLoad> loads() const { return loads_; }

    std::uint64_t hash() const;
    void check_invariants() const;
    std::vector<Joint> save() const;
    JointId next_id() const { return next_id_; }
    /// Only while it is empty. The bodies' links are restored with the bodies, so this does not touch the Dynamics.
    void restore(std::span<const Joint> joints, JointId next_id);

private:
    friend class JointPlan;
    friend class JointSolver;

    BuiltJoint& built(JointId id) { return *joints_.at(id); }
    /// A joint is entered in the index of bodies and in the hash. Each change is made between a leave() and an enter().
    void enter(BuiltJoint& joint);
    void leave(const Joint& joint);
    /// Returns what that adds to the hash.
    static std::uint64_t keep_outcome(BuiltJoint& joint, const JointOutcome& outcome);
    void keep_awake(const Joint& joint);
    void set_link(const Joint& joint, bool is_linked);
    /// For each whole joint that it is coupled to, or that is coupled to it.
    void set_coupling_links(const Joint& joint, bool is_linked);
    /// A rope runs out of its pulley when the one that it shares that with lets go.
    void unreeve(JointId id);
    void check_index() const;
    template <class Change>
    void relink(JointId id, const Change& change);

    Dynamics& dynamics_;
    IdMap<JointId, std::unique_ptr<BuiltJoint>> joints_;
    IdMap<BodyId, std::vector<JointId>> by_body_;
    /// Both ways round, for each coupling whose joints both exist.
    std::set<std::pair<JointId, JointId>> couplings_;
    JointId next_id_{};
    std::uint64_t hash_ = 0;
    std::vector<JointLoad> loads_;
    std::vector<std::function<void(const Joint&)>> watchers_;
    std::unique_ptr<JointSolver> solver_;
};

}  // namespace crumple::sim
