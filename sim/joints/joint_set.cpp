#include "sim/joints/joint_set.h"

#include <algorithm>

#include "sim/dynamics/dynamics.h"
#include "sim/joints/joint_solver.h"
#include "sim/math/assert.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

// Apart from the rest of the joint, since they change in every tick.
std::uint64_t hash_of_impulses(const Joint& joint) {
    const auto word = [](auto value) {
        return static_cast<std::uint64_t>(value.mantissa()) << 32 | static_cast<std::uint32_t>(value.exponent());
    };
    const auto& [linear, angular, parts] = joint.impulses;
    // Two chains, which the processor runs side by side.
    return hash_of(joint.id, word(linear.x), word(linear.y), word(linear.z), word(angular.x), word(angular.y)) +
           hash_of(joint.id, word(parts[0]), word(parts[1]), word(parts[2]), word(parts[3]), word(parts[4]),
                   word(angular.z), word(joint.slip) + static_cast<std::uint64_t>(joint.lean));
}

std::uint64_t hash_of_whole(const Joint& joint) {
    return hash_of(joint.id, joint.owner, joint.ends, joint.rules, joint.winding, joint.broken, joint.coupling) +
           hash_of_impulses(joint);
}

void mark_broken(Joint& joint) {
    joint.broken = true;
    joint.impulses = {};
}

}  // namespace

JointSet::JointSet(Dynamics& dynamics) : dynamics_(dynamics), solver_(std::make_unique<JointSolver>(*this)) {}

JointSet::~JointSet() = default;

const Joint* JointSet::find(JointId id) const {
    const std::unique_ptr<BuiltJoint>* found = joints_.find(id);
    return found == nullptr ? nullptr : found->get();
}

const Joint& JointSet::operator[](JointId id) const { return *joints_.at(id); }

std::span<const JointId> JointSet::on_body(BodyId body) const {
    const std::vector<JointId>* found = by_body_.find(body);
    return found == nullptr ? std::span<const JointId>{} : *found;
}

bool JointSet::holds(BodyId body) const {
    return std::ranges::any_of(on_body(body), [this](JointId id) { return !(*this)[id].broken; });
}

std::uint32_t JointSet::world_ties_of(BodyId body) const {
    std::uint32_t ties = 0;
    for (const JointId id : on_body(body)) {
        const Joint& joint = (*this)[id];
        if (!joint.broken && std::max(joint.ends[0].body, joint.ends[1].body) == BodyId::kNone) ++ties;
    }
    return ties;
}

Pose JointSet::pose_of(const Joint& joint, std::size_t end) const {
    CRUMPLE_ASSERT(end < 2);
    const JointEnd& place = joint.ends[end];
    if (place.body == BodyId::kNone) return {WorldPoint{} + place.point, place.frame};
    const Pose base = dynamics_.body(place.body).pose();
    return {base.to_world(place.point), base.rotation * place.frame};
}

void JointSet::enter(BuiltJoint& joint) {
    joint.update_build(dynamics_.timing());
    hash_ += hash_of_whole(joint);
    joint.impulses_hash = hash_of_impulses(joint);
    solver_->forget_joints();
    if (joint.coupling && joints_.contains(joint.coupling->joint))
        couplings_.insert({{joint.id, joint.coupling->joint}, {joint.coupling->joint, joint.id}});
    for (const JointEnd& end : joint.ends) {
        if (end.body == BodyId::kNone) continue;
        std::vector<JointId>& ids = by_body_.open(end.body);
        const auto place = std::ranges::lower_bound(ids, joint.id);
        if (place == ids.end() || *place != joint.id) ids.insert(place, joint.id);
    }
}

void JointSet::leave(const Joint& joint) {
    hash_ -= hash_of_whole(joint);
    solver_->forget_joints();
    for (const JointEnd& end : joint.ends) {
        std::vector<JointId>* ids = by_body_.find(end.body);
        if (ids == nullptr) continue;
        std::erase(*ids, joint.id);
        if (ids->empty()) by_body_.erase(end.body);
    }
}

std::uint64_t JointSet::keep_outcome(BuiltJoint& joint, const JointOutcome& outcome) {
    joint.impulses = outcome.impulses;
    joint.lean = outcome.lean;
    joint.slip = outcome.slip;
    const std::uint64_t before = std::exchange(joint.impulses_hash, hash_of_impulses(joint));
    return joint.impulses_hash - before;
}

std::vector<JointId> JointSet::coupled_with(JointId id) const {
    std::vector<JointId> found;
    for (auto at = couplings_.lower_bound({id, JointId{}}); at != couplings_.end() && at->first == id; ++at)
        found.push_back(at->second);
    return found;
}

void JointSet::set_coupling_links(const Joint& joint, bool is_linked) {
    for (const JointId id : coupled_with(joint.id)) {
        if (joint.broken || (*this)[id].broken) continue;
        for (const JointEnd& own : joint.ends) {
            for (const JointEnd& other : (*this)[id].ends) {
                if (own.body == BodyId::kNone || other.body == BodyId::kNone || own.body == other.body) continue;
                is_linked ? dynamics_.add_link(own.body, other.body, LinkKind::kJoint)
                          : dynamics_.remove_link(own.body, other.body, LinkKind::kJoint);
            }
        }
    }
}

void JointSet::unreeve(JointId id) {
    if (!is_tether((*this)[id].rules.kind)) return;
    for (const JointId other : coupled_with(id)) {
        if (!(*this)[other].broken) break_joint(other);
    }
}

void JointSet::set_link(const Joint& joint, bool is_linked) {
    set_coupling_links(joint, is_linked);
    // The world sorts last. Both ends can be on one body for a time, as when a door has latched again.
    const auto [first, second] = std::minmax(joint.ends[0].body, joint.ends[1].body);
    if (joint.broken || first == second) return;
    const LinkKind kind = joint.rules.collides ? LinkKind::kJoint : LinkKind::kJointWithoutContacts;
    is_linked ? dynamics_.add_link(first, second, kind) : dynamics_.remove_link(first, second, kind);
}

template <class Change>
void JointSet::relink(JointId id, const Change& change) {
    BuiltJoint& joint = *joints_.at(id);
    set_link(joint, false);
    leave(joint);
    change(joint);
    enter(joint);
    set_link(joint, true);
    for (const auto& watcher : watchers_) watcher(joint);
    if (joint.broken) unreeve(id);
}

JointId JointSet::add(Joint joint) {
    CRUMPLE_ASSERT(!is_full());
    joint.id = std::exchange(next_id_, JointId{static_cast<std::uint64_t>(next_id_) + 1});
    enter(*(joints_.open(joint.id) = std::make_unique<BuiltJoint>(BuiltJoint{joint})));
    set_link(joint, true);
    return joint.id;
}

void JointSet::remove(JointId id) {
    unreeve(id);
    set_link((*this)[id], false);
    leave((*this)[id]);
    for (const JointId other : coupled_with(id)) {
        couplings_.erase({id, other});
        couplings_.erase({other, id});
    }
    joints_.erase(id);
}

void JointSet::set_rules(JointId id, const JointRules& rules, Speed winding) {
    BuiltJoint& joint = *joints_.at(id);
    CRUMPLE_ASSERT(abs(winding) <= limits::kSpeed);
    const auto change = [&](Joint& changed) {
        changed.rules = rules;
        changed.winding = winding;
    };
    if (rules.collides != joint.rules.collides) {
        relink(id, change);
    } else {
        hash_ -= hash_of_whole(joint);
        change(joint);
        joint.update_build(dynamics_.timing());
        hash_ += hash_of_whole(joint);
        // A tether has no lane, and a winch changes its rules in every tick.
        if (!is_tether(rules.kind)) solver_->forget_joints();
    }
    keep_awake(joint);
}

void JointSet::set_end(JointId id, std::size_t end, const JointEnd& place) {
    CRUMPLE_ASSERT(end < 2 && is_nearly_unit(place.frame));
    CRUMPLE_ASSERT(place.body == BodyId::kNone || dynamics_.find(place.body) != nullptr);
    relink(id, [&](Joint& joint) { joint.ends[end] = place; });
}

void JointSet::break_joint(JointId id) { relink(id, mark_broken); }

void JointSet::let_go(JointId id, std::size_t end) {
    const Pose pose = pose_of((*this)[id], end);
    relink(id, [&](Joint& joint) {
        mark_broken(joint);
        joint.ends[end] = {.point = to<Length>(pose.position), .frame = normalised(pose.rotation)};
    });
}

SubstepConstraint& JointSet::constraint() { return *solver_; }

void JointSet::keep_awake(const Joint& joint) {
    for (const JointEnd& end : joint.ends) {
        if (end.body != BodyId::kNone && !joint.broken) dynamics_.keep_awake(end.body);
    }
}

void JointSet::finish_step() {
    for (const JointLoad& load : loads_) {
        if (load.broke && !(*this)[load.joint].broken) break_joint(load.joint);
        if (load.is_driving) keep_awake((*this)[load.joint]);
    }
}

std::uint64_t JointSet::hash() const { return hash_of(hash_, next_id_); }

std::vector<Joint> JointSet::save() const {
    std::vector<Joint> saved;
    saved.reserve(joints_.size());
    for (const auto& [id, joint] : joints_) saved.push_back(static_cast<const Joint&>(*joint));
    return saved;
}

void JointSet::restore(std::span<const Joint> joints, JointId next_id) {
    CRUMPLE_ASSERT(joints_.empty() && hash_ == 0);
    for (const Joint& joint : joints)
        enter(*(joints_.open(joint.id) = std::make_unique<BuiltJoint>(BuiltJoint{joint})));
    next_id_ = next_id;
}

void JointSet::check_index() const {
    for (const auto& [id, on_it] : by_body_) {
        const Body* body = dynamics_.find(id);
        CRUMPLE_INVARIANT(body != nullptr && !on_it.empty(), "a joint holds a body that has gone");
        CRUMPLE_INVARIANT(std::is_sorted(on_it.begin(), on_it.end()), "a body's joints are out of order");
        std::size_t to_world = 0;
        std::size_t to_bodies = 0;
        for (const JointId each : on_it) {
            const Joint* joint = find(each);
            CRUMPLE_INVARIANT(joint != nullptr && (joint->ends[0].body == id || joint->ends[1].body == id),
                              "a body lists a joint that does not hold it");
            const BodyId other = joint->ends[joint->ends[0].body == id ? 1 : 0].body;
            if (!joint->broken && other != id) ++(other == BodyId::kNone ? to_world : to_bodies);
        }
        // Bodies have links for other reasons too.
        CRUMPLE_INVARIANT(to_world == body->world_ties && to_bodies <= body->links.size(),
                          "a joint has no link, so its bodies could sleep apart");
    }
}

void JointSet::check_invariants() const {
    std::uint64_t hashes = 0;
    for (const auto& [id, joint] : joints_) {
        CRUMPLE_INVARIANT(joint->id == id && id < next_id_, "a joint has the wrong id");
        CRUMPLE_INVARIANT(joint->impulses_hash == hash_of_impulses(*joint), "a joint's hash is out of date");
        hashes += hash_of_whole(*joint);
        for (const JointEnd& end : joint->ends) {
            const std::span<const JointId> listed = on_body(end.body);
            CRUMPLE_INVARIANT(end.body == BodyId::kNone || std::binary_search(listed.begin(), listed.end(), id),
                              "a joint is not listed by its body");
        }
    }
    CRUMPLE_INVARIANT(hashes == hash_, "the sum of the joints' hashes is out of date");
    check_index();
}

}  // namespace crumple::sim
