#include "sim/dents/dent_hinges.h"

#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {
namespace {

bool is_swung_shut(const JointSet& joints, const Joint& hinge) {
    // The sine of half of a degree.
    constexpr Ratio kAjar = 0.009_ratio;
    const Quat turn = inverse(joints.pose_of(hinge, 0).rotation) * joints.pose_of(hinge, 1).rotation;
    return (turn.w < Ratio{} ? -turn.x : turn.x) <= kAjar;
}

}  // namespace

void DentHinges::join(BodyId owner, BodyId part, const PartHinge& hinge) {
    CRUMPLE_ASSERT(owner != part && !hinges_.contains(part));
    const Body& body = world_.dynamics().body(part);
    // Enough to bring a swinging door to rest, and too little to hold a lid up.
    const Torque friction = body.mass.mass * body.build.radius * 0.4_mps2;
    // A shut part has its owner's frame, so the hinge has the same place in both.
    const Quat frame = frame_along(hinge.axis);
    hinges_[part].joint =
        joints_.add({.owner = JointOwner::kDents,
                     .ends = {JointEnd{owner, hinge.position, frame}, JointEnd{part, hinge.position, frame}},
                     .rules = {.kind = JointKind::kHinge,
                               .limits = JointRange{{}, hinge.limit},
                               .friction = friction / Torque::of(1),
                               .break_force = hinge.strength}});
}

void DentHinges::hang(BodyId owner, BodyId part, const PartHinge& hinge) {
    if (joints_.is_full()) return report_lost(part);
    join(owner, part, hinge);
    Dynamics& dynamics = world_.dynamics();
    const Body& body = dynamics.body(part);
    const AngularVelocity spin = along(rotate(body.basis, hinge.axis), 2_radps);
    const Offset arm = offset_between(body.pose().to_world(hinge.position), body.centre);
    dynamics.set_velocity(part, body.velocity + cross(spin, arm), body.angular_velocity + spin);
    world_.emit(VehicleEvent{PartOpenedEvent{world_.entity_of(part), world_.record_of(part).part, part}});
}

void DentHinges::report_lost(BodyId part) {
    world_.emit(VehicleEvent{PartLostEvent{world_.entity_of(part), world_.record_of(part).part, part}});
}

void DentHinges::tear(BodyId part) {
    joints_.remove(hinges_.at(part).joint);
    hinges_.erase(part);
    report_lost(part);
}

void DentHinges::tear(BodyId owner, std::string_view name) {
    for (const BodyId part : world_.bodies_of(world_.entity_of(owner))) {
        if (hangs(part) && world_.record_of(part).part == name) tear(part);
    }
}

void DentHinges::before_step() {
    for (auto& [id, hinge] : hinges_) {
        const Body& part = world_.dynamics().body(id);
        hinge.closing = {};
        if (part.asleep) continue;
        const JointEnd& mount = joints_[hinge.joint].ends[0];
        const Body& owner = world_.dynamics().body(mount.body);
        hinge.closing =
            dot(owner.angular_velocity - part.angular_velocity, rotate(owner.basis, rotate(mount.frame, kAxisX)));
    }
}

std::vector<Slam> DentHinges::finish_step() {
    std::vector<Slam> slams;
    for (const JointLoad& load : joints_.loads()) {
        const Joint* joint = load.owner == JointOwner::kDents ? joints_.find(load.joint) : nullptr;
        if (joint == nullptr) continue;
        const BodyId part = joint->ends[1].body;
        const AngularSpeed closing = hinges_.at(part).closing;
        if (joint->broken) {
            tear(part);
        } else if (closing > AngularSpeed{} && is_swung_shut(joints_, *joint)) {
            slams.push_back({joint->ends[0].body, part, closing});
        }
    }
    return slams;
}

void DentHinges::forget(BodyId body) {
    const std::span<const JointId> on_body = joints_.on_body(body);
    for (const JointId id : std::vector(on_body.begin(), on_body.end())) {
        if (joints_[id].owner != JointOwner::kDents) continue;
        hinges_.erase(joints_[id].ends[1].body);
        joints_.remove(id);
    }
}

bool DentHinges::is_part_of(BodyId part, BodyId owner) const {
    const auto& records = world_.structure().bodies();
    if (!records.contains(part) || !records.contains(owner)) return false;
    const BodyRecord& own = records.at(part);
    const BodyRecord& main = records.at(owner);
    return own.entity == main.entity && main.part.empty() && !own.part.empty() && own.motion == Motion::kDynamic &&
           !own.pieces && !main.character;
}

void DentHinges::restore(std::span<const Joint> joints) {
    for (const Joint& joint : joints) {
        if (joint.owner != JointOwner::kDents) continue;
        const BodyId part = joint.ends[1].body;
        require(is_part_of(part, joint.ends[0].body) && !joint.broken && !hangs(part),
                "an open part must hang from its own body, by one hinge");
        hinges_[part].joint = joint.id;
    }
}

void DentHinges::adopt(std::span<const OpenHinge> hinges) {
    for (const OpenHinge& each : hinges) {
        require(is_part_of(each.part, each.owner) && !hangs(each.part) && !joints_.is_full(),
                "an open part must hang from its own body, by one hinge");
        require_within("a hinge's position", each.hinge.position, "-1024", "1024");
        require_within("the length of a hinge's axis", length(wide(each.hinge.axis)), "1", "1");
        require_within("a hinge's limit", each.hinge.limit, "0", "3");
        require_within("a hinge's strength", each.hinge.strength, "1", "1000000000");
        // The joint makes the link again.
        world_.dynamics().remove_link(each.owner, each.part, LinkKind::kJointWithoutContacts);
        join(each.owner, each.part, each.hinge);
    }
}

void DentHinges::check_invariants() const {
    for (const auto& [part, hinge] : hinges_) {
        const Joint* joint = joints_.find(hinge.joint);
        CRUMPLE_INVARIANT(joint != nullptr && !joint->broken && joint->ends[1].body == part,
                          "an open part has lost its hinge");
    }
}

}  // namespace crumple::sim
