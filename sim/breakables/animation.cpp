#include "sim/breakables/animation.h"

#include <algorithm>

#include "sim/math/assert.h"

namespace crumple::sim {

Pose animated_pose(const GroupAnimation& animation, const Pose& base, Tick tick, int tick_rate) {
    // The period is a whole number of ticks, so the phase stays exact however long the world runs.
    using Ticks = Fixed<Dimensionless, std::int64_t, 0>;
    const std::vector<Keyframe>& frames = animation.keyframes;
    CRUMPLE_ASSERT(frames.size() >= 2 && tick_rate > 0);
    const Tick period = std::max<Tick>(1, to<Ticks>(frames.back().time / Duration::of(1, tick_rate)).raw);
    const Duration time = frames.back().time * Number::of(tick % period, period);

    const auto next = std::ranges::upper_bound(frames.begin() + 1, frames.end() - 1, time, {}, &Keyframe::time);
    const Keyframe& last = next[-1];
    CRUMPLE_ASSERT(last.time < next->time);
    const Ratio share = to<Ratio>((time - last.time) / (next->time - last.time));
    const Quat turn = rotation_from_euler(last.turn + (next->turn - last.turn) * share);
    const Offset shift = last.shift + (next->shift - last.shift) * share;
    return {base.to_world(animation.pivot + shift - rotate(turn, animation.pivot)), normalised(base.rotation * turn)};
}

}  // namespace crumple::sim
