#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/core/breakable_data.h"
#include "sim/core/dent_data.h"
#include "sim/math/fields.h"
#include "sim/math/limits.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

/// Rises whenever the same commands would give different bits.
inline constexpr std::uint32_t kSimulationRevision = 5;

struct WorldSettings {
    Vec3<Acceleration> gravity = {{}, -9.81_mps2, {}};
    std::int32_t tick_rate = 60;
    bool sleep = true;
    std::uint64_t seed = 0;
    /// A body whose centre of mass leaves this box is removed.
    WorldPoint bounds_low = {-limits::kCoordinate, -limits::kCoordinate, -limits::kCoordinate};
    WorldPoint bounds_high = {limits::kCoordinate, limits::kCoordinate, limits::kCoordinate};
    /// A slower hit makes no contact event.
    Speed contact_event_speed = 0.5_mps;
    /// Pieces smaller than this leave the simulation. 0 keeps all of them.
    Length debris_size;
    /// The name of each SurfaceId.
    std::vector<std::string> surfaces = {"default"};
    DentSwitches dents;
    BreakSettings breaking;

    CRUMPLE_FIELDS(WorldSettings, gravity, tick_rate, sleep, seed, bounds_low, bounds_high, contact_event_speed,
                   debris_size, surfaces, dents, breaking)
};

}  // namespace crumple::sim

CRUMPLE_DECLARE_TYPE(crumple::sim::WorldSettings);
