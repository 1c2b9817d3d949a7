#pragma once

#include "sim/characters/ragdoll_type.h"
#include "tests/sim/characters/course.h"

namespace crumple::content {

/// Keeps the worst that the walker's ragdoll has done.
class RagdollGauge : public Course {
public:
    using Course::Course;

    /// Takes a step.
    void fall() {
        send(sim::CharacterCommand{sim::Ragdoll{entity("walker")}});
        step();
    }

    std::vector<const sim::BodyRecord*> limbs() const {
        std::vector<const sim::BodyRecord*> found;
        for (const auto& [id, each] : world.structure().bodies()) {
            if (each.entity == entity("walker") && !each.part.empty()) found.push_back(&each);
        }
        return found;
    }

    double mass() const {
        double sum = 0;
        for (const sim::BodyRecord* limb : limbs()) sum += to_double(limb->mass);
        return sum;
    }

    Vec3d mean_velocity() const {
        Vec3d momentum;
        for (const sim::BodyRecord* limb : limbs())
            momentum = momentum + to_double(world.motion(limb->id).velocity) * to_double(limb->mass);
        return momentum / mass();
    }

    /// Of the limbs' centres.
    double least_x() const {
        double least = Bounds3d::kFar;
        for (const sim::BodyRecord* limb : limbs())
            least = std::min(least, to_double(world.motion(limb->id).pose.position.x));
        return least;
    }

    void aim(double degrees, Vec3d velocity, sim::Posture posture = sim::Posture::kStand) {
        const sim::Aim way{from_double<sim::Angle>(radians(degrees))};
        send(sim::CharacterCommand{
            sim::Walk{entity("walker"), {from_double<sim::Speed>(velocity), false, posture, way}}});
    }

    double time_to_sleep() {
        return run_until(
            [&] {
                measure();
                return motion("walker").asleep && std::ranges::all_of(limbs(), [&](const sim::BodyRecord* limb) {
                           return world.motion(limb->id).asleep;
                       });
            },
            15);
    }

    void measure() {
        const auto& def = scene.entities[static_cast<std::size_t>(entity("walker"))].kind.get<sim::CharacterDef>();
        const auto& type = scene.assets[static_cast<std::size_t>(*def.ragdoll)].content.get<sim::RagdollType>();
        std::vector<sim::Pose> poses(type.limbs.size());
        std::vector<bool> is_body(type.limbs.size());
        for (const sim::BodyRecord* body : limbs()) {
            const sim::BodyMotion state = world.motion(body->id);
            const std::size_t index = type.find(body->part).value();
            poses[index] = {state.pose.to_world(-body->pivot), state.pose.rotation};
            is_body[index] = true;
            fastest = std::max(fastest, length(to_double(state.velocity)));
        }
        for (std::size_t index = 1; index < poses.size(); ++index) {
            const sim::Limb& limb = type.limbs[index];
            if (is_body[index]) {
                measure_joint(limb, poses[limb.parent], poses[index]);
            } else {
                poses[index] = poses[limb.parent];
            }
        }
    }

    double widest_gap = 0;
    double worst_excess_degrees = 0;
    double fastest = 0;

private:
    void measure_joint(const sim::Limb& limb, const sim::Pose& parent, const sim::Pose& own) {
        widest_gap = std::max(widest_gap, length(to_double(own.to_world(limb.joint) - parent.to_world(limb.joint))));
        const sim::Quat turn = inverse(parent.rotation * limb.parent_frame) * own.rotation * limb.frame;
        const double sign = turn.w < sim::Ratio{} ? -1 : 1;
        const double twist = 2 * std::atan2(sign * to_double(turn.x), sign * to_double(turn.w));
        const double swing = 2 * std::asin(std::min(1., std::hypot(to_double(turn.y), to_double(turn.z))));
        const double excess = std::max(
            {twist - to_double(limb.limits.high), to_double(limb.limits.low) - twist, swing - to_double(limb.cone)});
        worst_excess_degrees = std::max(worst_excess_degrees, excess / radians(1));
    }
};

}  // namespace crumple::content
