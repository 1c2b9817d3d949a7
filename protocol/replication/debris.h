#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/core/ids.h"
#include "sim/math/fields.h"

namespace crumple::sim {
struct Event;
}

namespace crumple::protocol {

/// A DebrisEvent, only as precise as it has to be to look right.
struct Debris {
    static constexpr std::size_t kMaxInATick = 48;
    static constexpr double kPositionStep = 1.0 / 256;  ///< m
    static constexpr double kRotationStep = 1.0 / 4096;
    static constexpr double kSpeedStep = 1.0 / 4;  ///< m/s and rad/s

    sim::EntityId entity = sim::EntityId::kNone;
    std::vector<std::uint16_t> groups;
    /// Of the type's frame.
    std::array<std::int32_t, 3> position{};
    std::array<std::int32_t, 4> rotation{};
    std::array<std::int32_t, 3> velocity{};
    std::array<std::int32_t, 3> spin{};

    CRUMPLE_FIELDS(Debris, entity, groups, position, rotation, velocity, spin)
};

/// That of one tick's events, up to kMaxInATick.
std::vector<Debris> debris_of(std::span<const sim::Event> events);

}  // namespace crumple::protocol
