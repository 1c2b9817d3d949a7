#pragma once

#include "sim/math/assert.h"
#include "sim/math/limits.h"
#include "sim/math/vec3.h"

namespace crumple::sim {

/// How a second is cut into ticks, and a tick into substeps.
struct Timing {
    explicit constexpr Timing(int ticks_per_second)
        : tick_rate(ticks_per_second),
          substeps(std::max(2, (kLeastSubstepRate + ticks_per_second - 1) / ticks_per_second)),
          tick_seconds(Ratio::of(1, ticks_per_second)) {
        CRUMPLE_ASSERT(tick_rate >= limits::kMinTickRate && tick_rate <= limits::kMaxTickRate);
        CRUMPLE_ASSERT(substep_rate() >= kLeastSubstepRate && substep_rate() <= 2 * limits::kMaxTickRate);
    }

    constexpr int substep_rate() const { return tick_rate * substeps; }
    constexpr Duration tick() const { return Duration::of(1, tick_rate); }
    constexpr Duration substep() const { return Duration::of(1, substep_rate()); }

    /// How far this velocity goes in a tick.
    constexpr Offset travel(const Velocity& velocity) const {
        const Velocity scaled = velocity * tick_seconds;
        return {{scaled.x.raw}, {scaled.y.raw}, {scaled.z.raw}};
    }

    /// Contacts are as stiff as the substep allows, so a low tick rate gets more substeps, not softer contacts.
    static constexpr int kLeastSubstepRate = 300;
    static_assert(Speed::kFractionBits == Length::kFractionBits);

    int tick_rate;
    int substeps;
    Ratio tick_seconds;
};

}  // namespace crumple::sim
