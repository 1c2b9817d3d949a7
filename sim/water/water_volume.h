#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "sim/core/water_data.h"
#include "sim/math/pose.h"

namespace crumple::sim {

/// The water around one place, with its surface taken as a plane.
struct LocalWater {
    const WaterDef* def = nullptr;
    /// Of the place, below the surface. It is negative above.
    Length depth;
    /// The surface's normal.
    Direction up = kAxisY;
    Velocity flow;
};

/// Throws InputError, which names the setting, for anything outside the limits.
void validate(const WaterDef& water, const Quat& rotation);

/// All of a world's water at one tick. It has no state but the definitions.
class Waters {
public:
    explicit Waters(int tick_rate) : tick_rate_(tick_rate) {}

    void add(std::uint32_t id, const WaterDef& def, const Pose& pose);
    void remove(std::uint32_t id) { volumes_.erase(id); }
    std::size_t size() const { return volumes_.size(); }
    void set_tick(Tick tick) { tick_ = tick; }

    /// The water that a ball around this point can reach, if the point is over its floor. Waves that are much shorter
    /// than the ball count for little, since it spans their crests and troughs. Of two volumes, the lower id wins.
    std::optional<LocalWater> around(const WorldPoint& point, Length radius = {}) const;

private:
    struct WaterVolume {
        WaterDef def;
        WorldPoint position;
        Basis basis;
        /// The most that its waves can add up to.
        Length highest_crest;
    };

    LocalWater sample(const WaterDef& water, const Offset& place, Length radius) const;

    int tick_rate_;
    Tick tick_ = 0;
    std::map<std::uint32_t, WaterVolume> volumes_;
};

}  // namespace crumple::sim
