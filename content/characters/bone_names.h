// What a bone's name says of it, in the conventions of Mixamo, VRM, Rigify, Unreal, Godot and the like.
#pragma once

#include <cstdint>
#include <string_view>

namespace crumple::content {

struct BoneName {
    enum class Side : std::uint8_t { kMiddle, kLeft, kRight };
    /// kArm and kLeg say no more than that: Mixamo's "Leg" is a shin, and another rig's is the whole leg.
    enum class Part : std::uint8_t {
        kUnknown,
        kPelvis,
        kSpine,
        kNeck,
        kHead,
        kCollar,
        kUpperArm,
        kForearm,
        kHand,
        kArm,
        kThigh,
        kShin,
        kFoot,
        kToes,
        kLeg,
    };

    Side side = Side::kMiddle;
    Part part = Part::kUnknown;
};

/// A name with any further word, such as "twist", "ik" or "end", is of no known part.
BoneName parse_bone_name(std::string_view name);

}  // namespace crumple::content
