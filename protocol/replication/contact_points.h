#pragma once

#include <array>
#include <optional>
#include <vector>

#include "protocol/bytes.h"
#include "sim/math/vec3.h"

// The solver's contacts, for a debug view.

namespace crumple::sim {
class World;
}

namespace crumple::protocol {

struct ContactPoint {
    /// Of those that one client is sent.
    static constexpr std::size_t kMaxSent = 200;

    std::array<double, 3> position{};
    std::array<double, 3> normal{};
    /// Newtons.
    double force = 0;
};

/// The points at which bodies that are awake pushed on something in the last step. It copies the solver's state.
std::vector<ContactPoint> contact_points_of(const sim::World& world);

/// The nearest to the viewpoint, or without one the strongest.
Bytes encode_contacts(std::vector<ContactPoint> points, const std::optional<sim::WorldPoint>& viewpoint);
/// Throws InputError.
std::vector<ContactPoint> decode_contacts(ByteView bytes);

}  // namespace crumple::protocol
