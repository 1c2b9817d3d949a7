#pragma once

#include <span>
#include <vector>

#include "client/effects/soft_bodies/frame_follower.h"
#include "client/effects/soft_bodies/particle_solver.h"

namespace crumple::client {

/// Bones that spring after their animated pose, for hair and aerials. It is much cheaper than cloth. Only the
/// constructor allocates.
class BoneChain {
public:
    struct Spring {
        /// In swings a second, from 0.1 to 20.
        float frequency = 3;
        /// As a share of what would stop it without a swing, from 0 to 10.
        float damping = 0.3F;
        /// The share of gravity that it feels, from 0 to 10.
        float gravity = 1;
        /// The air accelerates it by this times the square of their difference in speed. From 0 to 100 per metre.
        float drag = 0.2F;
        /// How far its joints keep from obstacles, up to 1 m.
        float radius = 0.02F;
    };

    /// `pose` has each joint in the frame, from the root. Throws InputError for a value outside its range.
    BoneChain(std::span<const glm::vec3> pose, const Spring& spring, const Frame& frame);

    /// The pose has as many joints as the first had. Bones keep the lengths that it gives them.
    void update(float seconds, std::span<const glm::vec3> pose, const Frame& frame, const Surroundings& surroundings);

    /// In the world's axes, relative to the frame's position.
    std::span<const glm::vec3> joints() const { return joints_; }

private:
    void step(float seconds, std::span<const glm::vec3> pose, glm::vec3 gravity, const Colliders* colliders);
    /// Returns where the joint must be instead. `posed` is where its animation has it.
    glm::vec3 kept_out(glm::vec3 joint, glm::vec3 posed, const Colliders& colliders) const;

    Spring spring_;
    FrameFollower follower_;
    Wind wind_{0};
    std::vector<glm::vec3> joints_;
    std::vector<glm::vec3> velocities_;
};

}  // namespace crumple::client
