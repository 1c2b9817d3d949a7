#include "sim/joints/joint_plan.h"

#include <algorithm>

#include "sim/dynamics/joint_batch.h"
#include "sim/joints/joint_set.h"
#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

bool turns_too_fast_for_a_lane(const SolverBodies& bodies, std::uint32_t index, const Timing& timing) {
    // The solver holds a limb's spin down.
    if (bodies.bodies[index]->traits.source == Source::kRagdoll) return false;
    constexpr Speed kFastestRim = 64_mps;
    const AngularSpeed quarter_radian_a_substep = AngularSpeed::of(timing.substep_rate(), 4);
    return largest_component(bodies.velocities[index].angular) > kFastestRim ||
           largest_component(bodies.bodies[index]->angular_velocity) > quarter_radian_a_substep;
}

bool has_watched_body(const Joint& joint, const SolverView& view) {
    return std::ranges::any_of(
        joint.ends, [&](const JointEnd& end) { return end.body != BodyId::kNone && view.find(end.body)->watched; });
}

bool is_rubble_bar(const Joint& joint, const SolverView& view) {
    const auto is_on_rubble = [&](const JointEnd& end) {
        return end.body != BodyId::kNone && view.find(end.body)->traits.rubble;
    };
    return is_bar(joint) && std::ranges::all_of(joint.ends, is_on_rubble);
}

PlannedEnd plan_end(const JointEnd& end, const SolverView& view) {
    const SolverIndex index = end.body == BodyId::kNone ? SolverIndex::kImmobile : view.index_of(end.body);
    if (index == SolverIndex::kImmobile) return {.frame = end.frame};
    const MassProperties& mass = view.find(end.body)->mass;
    const Quat to_axes = inverse(mass.axes);
    return {static_cast<std::uint32_t>(index), rotate(to_axes, end.point - mass.centre), to_axes * end.frame};
}

}  // namespace

// A force F at an arm r resists a turn of the arm with a stiffness of F r. So the quiver runs through an angle whose
// square is F r h^2 / I in a substep h. It is unstable at 4, and this holds it to 1.
Vec3<InverseInertia> steadied_inverse_inertia(const Body& body, const PlannedBody& planned, InverseMass inverse_mass,
                                              Impulse pull, Duration substep) {
    Vec3<InverseInertia> result = body.build.inverse_inertia;
    if (!planned.may_quiver) return result;
    const auto per_reach = (pull * inverse_mass * substep / Area::of(1)).times_power_of_two(-2 * body.build.scale);
    if (per_reach * largest_component(planned.reach) * largest_component(result) <= 1_number) return result;
    for (int axis = 0; axis < 3; ++axis) {
        const Number stiffness = per_reach * planned.reach[axis];
        if (stiffness * result[axis] > 1_number)
            result[axis] = std::max(to<InverseInertia>(1_number / stiffness), InverseInertia{1});
    }
    return result;
}

bool JointPlan::update(JointSet& set, const SolverView& view) {
    const SolverBodies& bodies = view.bodies();
    keys_now_.clear();
    for (std::uint32_t index = 1; index < bodies.size(); ++index) {
        const Body& body = *bodies.bodies[index];
        if (!body.is_tied()) continue;
        keys_now_.push_back({body.fixed_hash, bodies.inverse_masses[index], index,
                             turns_too_fast_for_a_lane(bodies, index, view.timing())});
    }
    const bool is_new = is_stale_ || first_dynamic_ != bodies.first_dynamic || keys_now_ != keys_;
    if (is_new) {
        is_stale_ = false;
        keys_.swap(keys_now_);
        first_dynamic_ = bodies.first_dynamic;
        const std::size_t claimed = bodies.claimed.size();
        list_joints(set, view);
        view.bodies().claimed.resize(claimed);
        find_partners();
        list_uses();
        in_lanes_.clear();
        rubble_bars_.clear();
        grouped_.clear();
        group_ends_.clear();
        for (std::uint32_t joint = 0; joint < joints_.size(); ++joint) {
            if (joint_visits_[joint] != 0) continue;
            spread_from(joint);
            if (std::ranges::all_of(mechanism_, [this](std::uint32_t each) { return joints_[each].is_rubble_bar; })) {
                rubble_bars_.insert(rubble_bars_.end(), mechanism_.begin(), mechanism_.end());
                continue;
            }
            // From one of its far ends, and in reverse, a mechanism's matrix is narrow: this is Cuthill and McKee's
            // order.
            spread_from(mechanism_.back());
            std::ranges::reverse(mechanism_);
            deal_mechanism(bodies);
        }
        std::ranges::sort(in_lanes_);
    }
    view.bodies().claimed.insert(view.bodies().claimed.end(), rotors_.begin(), rotors_.end());
    place_anchors(set, view);
    return is_new;
}

void JointPlan::list_joints(JointSet& set, const SolverView& view) {
    awake_.clear();
    for (const Key& key : keys_) {
        if (key.index < first_dynamic_) continue;
        for (const JointId id : set.on_body(view.bodies().bodies[key.index]->id)) awake_.push_back(&set.built(id));
    }
    std::ranges::sort(awake_, {}, &Joint::id);
    awake_.erase(std::unique(awake_.begin(), awake_.end()), awake_.end());
    joints_.clear();
    anchored_.clear();
    for (BuiltJoint* joint : awake_) {
        if (joint->broken || joint->ends[0].body == joint->ends[1].body) continue;
        PlannedJoint planned{joint, {plan_end(joint->ends[0], view), plan_end(joint->ends[1], view)}};
        CRUMPLE_ASSERT(std::max(planned.ends[0].body, planned.ends[1].body) >= first_dynamic_);
        for (std::size_t end = 0; end < 2; ++end) {
            if (planned.ends[end].body != 0) continue;
            planned.anchor = WorldPoint{} + joint->ends[end].point;
            if (joint->ends[end].body != BodyId::kNone) anchored_.push_back(static_cast<std::uint32_t>(joints_.size()));
        }
        planned.is_watched = has_watched_body(*joint, view);
        planned.is_rubble_bar = is_rubble_bar(*joint, view);
        joints_.push_back(planned);
    }
}

void JointPlan::place_anchors(const JointSet& set, const SolverView& view) {
    for (const std::uint32_t index : anchored_) {
        PlannedJoint& joint = joints_[index];
        const std::size_t end = joint.ends[0].body == 0 ? 0 : 1;
        const Pose pose = set.pose_of(*joint.joint, end);
        joint.is_watched = has_watched_body(*joint.joint, view);
        joint.anchor = pose.position;
        joint.ends[end].frame = pose.rotation;
    }
}

void JointPlan::find_partners() {
    for (std::uint32_t index = 0; index < joints_.size(); ++index) {
        const std::optional<Coupling>& coupling = joints_[index].joint->coupling;
        if (!coupling) continue;
        const auto found = std::ranges::lower_bound(joints_, coupling->joint, {},
                                                    [](const PlannedJoint& each) { return each.joint->id; });
        if (found == joints_.end() || found->joint->id != coupling->joint) continue;
        joints_[index].partner = static_cast<std::uint32_t>(found - joints_.begin());
        if (is_tether(found->joint->rules.kind)) found->reeved_by = index;
    }
}

InlineVector<std::uint32_t, 4> JointPlan::bodies_of(const PlannedJoint& joint) const {
    InlineVector<std::uint32_t, 4> found;
    const auto add = [&](const PlannedJoint& each) {
        for (const PlannedEnd& end : each.ends) {
            if (end.body >= first_dynamic_ && std::ranges::count(found, end.body) == 0) found.push_back(end.body);
        }
    };
    add(joint);
    if (joint.partner != PlannedJoint::kNone) add(joints_[joint.partner]);
    return found;
}

void JointPlan::list_uses() {
    const std::size_t count = keys_.empty() ? 1 : keys_.back().index + 1;
    bodies_.assign(count, {});
    scratch_.assign(count, {});
    for (const Key& key : keys_) scratch_[key.index].is_fast = key.is_fast;
    for (const PlannedJoint& joint : joints_) {
        for (const std::uint32_t body : bodies_of(joint)) ++scratch_[body].first_use;
        for (std::size_t end = 0; end < 2; ++end) {
            const auto& [index, arm, frame] = joint.ends[end];
            PlannedBody& body = bodies_[index];
            const std::uint32_t other = joint.ends[1 - end].body;
            const bool is_other_way = std::exchange(scratch_[index].neighbour, other) != other && body.joints > 0;
            body.is_leaf = body.is_leaf && !is_other_way;
            body.may_quiver = ++body.joints > 1 || other >= first_dynamic_ || !joint.joint->holds_point();
            const Offset size = highest(arm, -arm);
            body.reach = highest(body.reach, highest(Offset{size.y, size.z, size.x}, Offset{size.z, size.x, size.y}));
        }
    }
    rotors_.clear();
    std::uint32_t next = 0;
    for (std::uint32_t index = 1; index < count; ++index) {
        if (bodies_[index].joints > 0) rotors_.push_back(index);
        next += std::exchange(scratch_[index].first_use, next);
    }
    uses_.resize(next);
    for (std::uint32_t joint = 0; joint < joints_.size(); ++joint) {
        for (const std::uint32_t body : bodies_of(joints_[joint]))
            uses_[scratch_[body].first_use + scratch_[body].uses++] = joint;
    }
    joint_visits_.assign(joints_.size(), 0);
    visit_ = 0;
}

void JointPlan::spread_from(std::uint32_t joint) {
    joint_visits_[joint] = ++visit_;
    mechanism_.assign(1, joint);
    for (std::size_t at = 0; at < mechanism_.size(); ++at) {
        for (const std::uint32_t index : bodies_of(joints_[mechanism_[at]])) {
            Scratch& body = scratch_[index];
            if (std::exchange(body.visit, visit_) == visit_) continue;
            for (const std::uint32_t next : std::span(uses_).subspan(body.first_use, body.uses)) {
                if (std::exchange(joint_visits_[next], visit_) != visit_) mechanism_.push_back(next);
            }
        }
    }
}

// Whether a light body may have to hand on the load of a far heavier one.
bool JointPlan::is_uneven(const SolverBodies& bodies) const {
    InverseMass lightest_link;
    std::array<std::uint32_t, 2> heaviest{};
    const auto is_heavier = [&](std::uint32_t body, std::uint32_t other) {
        return other == 0 || bodies.inverse_masses[body] < bodies.inverse_masses[other];
    };
    bool is_anchored = false;
    for (const std::uint32_t joint : mechanism_) {
        for (const PlannedEnd& end : joints_[joint].ends) {
            is_anchored = is_anchored || end.body < first_dynamic_;
            if (end.body < first_dynamic_ || end.body == heaviest[0]) continue;
            if (is_heavier(end.body, heaviest[1])) heaviest[1] = end.body;
            if (is_heavier(heaviest[1], heaviest[0])) std::swap(heaviest[0], heaviest[1]);
        }
        for (const std::uint32_t body : bodies_of(joints_[joint])) {
            if (bodies_[body].is_leaf) continue;
            // A weld hands on every torque, and inertias differ far more than masses do.
            if (joints_[joint].joint->rules.kind == JointKind::kFixed) return true;
            lightest_link = std::max(lightest_link, bodies.inverse_masses[body]);
        }
    }
    if (is_anchored) return lightest_link >= bodies.inverse_masses[heaviest[0]] * 4;
    // What is free bears no lasting load, and only between two heavy bodies is there a great one.
    return lightest_link >= bodies.inverse_masses[heaviest[1]] * 16;
}

// Whether a push at a joint spins a body far more readily than it moves it. To its neighbours it is then a light body.
bool JointPlan::is_whippy(const SolverBodies& bodies) const {
    constexpr Number kMostTurning = 24_number;
    const auto is_too_light = [&](std::uint32_t index) {
        const BodyBuild& build = bodies.bodies[index]->build;
        const Vec3<Number> reach = wide(bodies_[index].reach) / scale_length(build.scale);
        Number turning;
        for (int axis = 0; axis < 3; ++axis) turning += reach[axis] * reach[axis] * build.inverse_inertia[axis];
        return turning > kMostTurning;
    };
    return std::ranges::any_of(
        mechanism_, [&](std::uint32_t joint) { return std::ranges::any_of(bodies_of(joints_[joint]), is_too_light); });
}

// Factoring a row costs the square of its width.
bool JointPlan::is_affordable() {
    constexpr std::size_t kMostJoints = 1'024;
    if (mechanism_.size() > kMostJoints) return false;
    ++visit_;
    std::size_t cost = 0;
    for (std::uint32_t place = 0; place < mechanism_.size(); ++place) {
        std::uint32_t first = place;
        for (const std::uint32_t index : bodies_of(joints_[mechanism_[place]])) {
            Scratch& body = scratch_[index];
            if (std::exchange(body.visit, visit_) != visit_) body.first_place = place;
            first = std::min(first, body.first_place);
        }
        cost += std::size_t{place - first + 1} * (place - first + 1);
    }
    return cost <= 8'192 + 32 * mechanism_.size();
}

// With the other body held still but free to turn, a body's S is at least s l^2 / (1 / A + r^2).
bool JointPlan::fits_a_lane(const PlannedJoint& joint, const SolverBodies& bodies) const {
    const JointRules& rules = joint.joint->rules;
    if (!joint.joint->holds_point() || joint.partner != PlannedJoint::kNone) return false;
    const InverseMass whole = bodies.inverse_masses[joint.ends[0].body] + bodies.inverse_masses[joint.ends[1].body];
    int lever = JointBatch::kLargestScale;
    for (const PlannedEnd& end : joint.ends) {
        if (end.body != 0) lever = std::min(lever, bodies.bodies[end.body]->build.scale);
    }
    bool has_response =
        rules.kind == JointKind::kBall && !rules.limits && !rules.cone && joint.joint->drive_strength() == Number{};
    for (const PlannedEnd& end : joint.ends) {
        if (end.body == 0) continue;
        const Body& body = *bodies.bodies[end.body];
        const Vec3<Number> arm = wide(end.arm) / scale_length(body.build.scale);
        const Number square = dot(arm, arm);
        const bool is_locked = !body.traits.locked_position.empty() || !body.traits.locked_rotation.empty();
        if (is_locked || scratch_[end.body].is_fast || body.build.scale > JointBatch::kLargestScale ||
            square > wide(JointBatch::kLongestArm) * JointBatch::kLongestArm || length(end.arm) > 16_m)
            return false;
        if (!body.is_dynamic()) continue;
        const Vec3<InverseInertia>& spin = body.build.inverse_inertia;
        const Number share = bodies.inverse_masses[end.body] / whole;
        if (share * component_sum(wide(spin)) * std::max(square, 1_number) > wide(JointBatch::kMostResponse))
            return false;
        const Number least = std::min({spin.x, spin.y, spin.z});
        has_response = has_response || (share * least).times_power_of_two(2 * (lever - body.build.scale)) >=
                                           (1_number + square * least) * JointBatch::kLeastResponse;
    }
    return has_response;
}

void JointPlan::deal_mechanism(const SolverBodies& bodies) {
    const std::size_t lanes_before = in_lanes_.size();
    const std::uint32_t first_body = bodies_of(joints_[mechanism_.front()])[0];
    for (const std::uint32_t index : mechanism_) {
        for (const std::uint32_t body : bodies_of(joints_[index])) bodies_[body].mechanism = first_body;
        if (fits_a_lane(joints_[index], bodies)) in_lanes_.push_back(index);
    }
    // A ragdoll's joints are solved again and again when they need it, with its contacts, which a group is not.
    // But one that hangs on a crane is part of that.
    const auto limbs = std::ranges::count_if(
        mechanism_, [this](std::uint32_t index) { return joints_[index].joint->owner == JointOwner::kRagdoll; });
    const bool is_ragdoll = limbs > 0 && std::ssize(mechanism_) - limbs <= 2;
    if (!is_ragdoll &&
        (in_lanes_.size() - lanes_before < mechanism_.size() || is_uneven(bodies) || is_whippy(bodies)) &&
        is_affordable()) {
        in_lanes_.resize(lanes_before);
        grouped_.insert(grouped_.end(), mechanism_.begin(), mechanism_.end());
        group_ends_.push_back(static_cast<std::uint32_t>(grouped_.size()));
        for (const std::uint32_t joint : mechanism_) {
            for (const std::uint32_t body : bodies_of(joints_[joint])) bodies_[body].is_in_one_group = true;
        }
        return;
    }
    std::size_t next_lane = lanes_before;
    for (const std::uint32_t index : mechanism_) {
        const PlannedJoint& joint = joints_[index];
        if (next_lane < in_lanes_.size() && in_lanes_[next_lane] == index) {
            ++next_lane;
        } else if (joint.reeved_by == PlannedJoint::kNone) {
            if (joint.partner != PlannedJoint::kNone && joints_[joint.partner].reeved_by == index)
                grouped_.push_back(joint.partner);
            grouped_.push_back(index);
            group_ends_.push_back(static_cast<std::uint32_t>(grouped_.size()));
        }
    }
}

std::span<const std::uint32_t> JointPlan::group(std::size_t index) const {
    const std::uint32_t begin = index == 0 ? 0 : group_ends_[index - 1];
    return std::span(grouped_).subspan(begin, group_ends_[index] - begin);
}

}  // namespace crumple::sim
