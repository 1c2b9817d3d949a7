#pragma once

#include <optional>
#include <span>

#include "client/math/vectors.h"
#include "crumple/view.h"

namespace crumple::client {

/// Feels its way with rays: straight on while that is clear, and else along what is in the way, keeping to one side.
class Pathfinder {
public:
    /// The yaw to walk at for one that wants `wanted`. Nothing if every way is blocked or ends in a drop.
    std::optional<float> steer(const View& view, const Place& feet, float wanted,
                               std::span<const std::uint32_t> ignore);
    void change_sides() { side_ = -side_; }

private:
    float side_ = 1;
    /// The way that it last took, while it is going round something.
    std::optional<float> detour_;
};

}  // namespace crumple::client
