#include "protocol/replication/debris.h"

#include "protocol/replication/real_numbers.h"
#include "sim/core/event.h"

namespace crumple::protocol {

std::vector<Debris> debris_of(std::span<const sim::Event> events) {
    const auto in_steps = [](double step, auto... values) {
        return std::array{static_cast<std::int32_t>(std::lround(real(values) / step))...};
    };
    std::vector<Debris> all;
    for (const sim::Event& event : events) {
        const auto* debris = std::get_if<sim::DebrisEvent>(std::get_if<sim::BreakableEvent>(&event.what));
        if (debris == nullptr || all.size() == Debris::kMaxInATick) continue;
        const auto& [pose, velocity, spin] = debris->placement;
        all.push_back(
            {debris->entity, debris->groups,
             in_steps(Debris::kPositionStep, pose.position.x, pose.position.y, pose.position.z),
             in_steps(Debris::kRotationStep, pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w),
             in_steps(Debris::kSpeedStep, velocity.x, velocity.y, velocity.z),
             in_steps(Debris::kSpeedStep, spin.x, spin.y, spin.z)});
    }
    return all;
}

}  // namespace crumple::protocol
