#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace crumple {

enum class Posture : std::uint8_t { kStand, kCrouch, kProne };

/// One bone of a character's skeleton: a node of its model, or else a limb of its ragdoll.
struct BonePose {
    std::string_view name;
    /// An earlier bone, or -1.
    std::int32_t parent = -1;
    /// Where it starts in the rest pose, in the entity's frame.
    std::array<float, 3> rest{};
    /// A point `p` of the rest pose that the bone carries is at `position + rotation * (p - rest)` in the world.
    std::array<double, 3> position{};
    std::array<float, 4> rotation{0, 0, 0, 1};
};

struct CharacterView {
    enum class Footing : std::uint8_t { kAirborne, kGrounded, kSliding };

    std::uint32_t entity = 0;
    /// The capsule, whose position is that of the feet.
    std::uint32_t body = 0;
    /// Level, and relative to what it stands on.
    float speed = 0;
    Posture posture = Posture::kStand;
    Footing footing = Footing::kAirborne;
    /// The entity that it sits in.
    std::optional<std::uint32_t> vehicle;
    /// It is a ragdoll.
    bool down = false;
    /// How much of the bones' pose is the ragdoll's and not an animation's, from 0 to 1.
    float ragdoll_blend = 0;
    std::span<const BonePose> bones;
    /// Where it looks, if it has an aim: a yaw and a pitch in the world, as in Input.
    std::optional<std::array<float, 2>> aim;
    /// In `vehicle`. The driver's is 0.
    std::uint32_t place = 0;
    /// The body in its arms.
    std::optional<std::uint32_t> load;
    /// It is pulling itself onto a ledge.
    bool mantling = false;
};

}  // namespace crumple
