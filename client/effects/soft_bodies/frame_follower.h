#pragma once

#include <optional>

#include "client/math/vectors.h"

namespace crumple::client {

/// A longer frame is a jump, and is simulated as this long.
inline constexpr float kLongestFrame = 0.1F;

/// Tells what something that hangs from a moving frame should feel of that motion, and what it is spared.
class FrameFollower {
public:
    struct Stride {
        /// To simulate. It is 0 while short frames add up.
        float seconds = 0;
        /// After a teleport or a long frame, whatever hangs from the frame is carried along, through this rotation.
        std::optional<glm::quat> carried;
        /// The velocity that it seems to gain as the frame's own changes.
        glm::vec3 jolt = {};
    };

    /// Frames shorter than `shortest` add up, since a tiny step would turn the slightest correction into a great speed.
    FrameFollower(const Frame& frame, float shortest) : frame_(frame), shortest_(shortest) {}

    /// Any number of seconds is safe to pass.
    Stride follow(float seconds, const Frame& next);
    /// Goes there as if by teleport, and returns the rotation on the way.
    glm::quat jump(const Frame& next);

    const Frame& frame() const { return frame_; }
    glm::vec3 velocity() const { return velocity_.value_or(glm::vec3{}); }

private:
    bool is_teleport(const Frame& next) const;

    Frame frame_;
    /// It is unknown at first and after a teleport, and the next is then taken up without a jolt.
    std::optional<glm::vec3> velocity_;
    float shortest_;
    float owed_seconds_ = 0;
};

}  // namespace crumple::client
