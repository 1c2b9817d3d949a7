#include "sim/joints/joint_ends.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

// Calls visit(joint, end) for each end on the body. It may change the joint, but not remove it.
template <class Visit>
void for_each_end(const JointSet& joints, BodyId body, const Visit& visit) {
    const std::span<const JointId> ids = joints.on_body(body);
    for (const JointId id : std::vector(ids.begin(), ids.end())) {
        for (std::size_t end = 0; end < 2; ++end) {
            if (joints[id].ends[end].body == body) visit(joints[id], end);
        }
    }
}

std::vector<BodyId> parts_hanging_on(const Dynamics& dynamics, const JointSet& joints, BodyId main) {
    std::vector<BodyId> found{main};
    for (std::size_t at = 0; at < found.size(); ++at) {
        for_each_end(joints, found[at], [&](const Joint& joint, std::size_t end) {
            const BodyId other = joint.ends[1 - end].body;
            if (joint.broken || joint.owner == JointOwner::kEntity || other == BodyId::kNone) return;
            if (dynamics.body(other).is_dynamic() && std::ranges::count(found, other) == 0) found.push_back(other);
        });
    }
    found.erase(found.begin());
    return found;
}

}  // namespace

BodyHit nearest_of(const Dynamics& dynamics, std::span<const BodyId> bodies, const WorldPoint& point) {
    BodyHit nearest;
    for (const BodyId body : bodies) {
        const BodyHit hit = dynamics.nearest_surface(body, point);
        if (nearest.body == BodyId::kNone || hit.distance < nearest.distance) nearest = hit;
    }
    return nearest;
}

void carry_joint_ends(JointSet& joints, BodyId from, BodyId onto, std::span<const PartIndex> parts) {
    CRUMPLE_ASSERT(from != onto && std::is_sorted(parts.begin(), parts.end()));
    for_each_end(joints, from, [&](const Joint& joint, std::size_t end) {
        JointEnd place = joint.ends[end];
        place.body = onto;
        if (std::ranges::binary_search(parts, place.part)) joints.set_end(joint.id, end, place);
    });
}

void carry_joint_ends(JointSet& joints, BodyId from, BodyId onto, const Aabb& box) {
    for_each_end(joints, from, [&](const Joint& joint, std::size_t end) {
        const JointEnd& place = joint.ends[end];
        if (joint.owner == JointOwner::kEntity && box.contains({place.point, place.point})) {
            joints.set_end(joint.id, end, {onto, place.point, place.frame});
        }
    });
}

void hand_over_joint_ends(const Dynamics& dynamics, JointSet& joints, BodyId from, std::span<const BodyId> bodies) {
    for_each_end(joints, from, [&](const Joint& joint, std::size_t end) {
        if (joint.owner != JointOwner::kEntity) return;
        const Pose place = joints.pose_of(joint, end);
        const BodyHit hit = nearest_of(dynamics, bodies, place.position);
        if (hit.body == BodyId::kNone || hit.distance > limits::kJointReach) return;
        const Pose base = dynamics.body(hit.body).pose();
        joints.set_end(
            joint.id, end,
            {hit.body, base.to_local(place.position), normalised(inverse(base.rotation) * place.rotation), hit.part});
    });
}

void drop_joint_ends(JointSet& joints, BodyId body, std::span<const PartIndex> parts_left) {
    CRUMPLE_ASSERT(std::is_sorted(parts_left.begin(), parts_left.end()));
    for_each_end(joints, body, [&](const Joint& joint, std::size_t end) {
        if (!std::ranges::binary_search(parts_left, joint.ends[end].part)) joints.let_go(joint.id, end);
    });
}

void bring_joined_parts(WorldCore& core, const JointSet& joints, const Command& command) {
    Dynamics& dynamics = core.dynamics();
    if (const auto* teleport = std::get_if<Teleport>(&command.action)) {
        const BodyId main = core.main_body(teleport->target);
        const Pose old = dynamics.body(main).pose();
        for (const BodyId part : parts_hanging_on(dynamics, joints, main)) {
            const Pose pose = dynamics.body(part).pose();
            if (largest_component(offset_between(old.position, pose.position)) > limits::kJointReach) continue;
            dynamics.set_pose(part, {teleport->pose.to_world(old.to_local(pose.position)),
                                     normalised(teleport->pose.rotation * inverse(old.rotation) * pose.rotation)});
        }
    } else if (const auto* set = std::get_if<SetVelocity>(&command.action)) {
        const BodyId main = core.main_body(set->target);
        for (const BodyId part : parts_hanging_on(dynamics, joints, main)) {
            const Offset arm = offset_between(dynamics.body(main).centre, dynamics.body(part).centre);
            dynamics.set_velocity(part, set->velocity + cross(set->angular_velocity, arm), set->angular_velocity);
        }
    }
}

}  // namespace crumple::sim
