#include "protocol/replication/player_input.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace crumple::protocol {
namespace {

sim::Controls controls_of(const PlayerInput& input) {
    const auto share = [](std::int8_t value) { return sim::Tuning::of(value, 127); };
    return sim::Controls{.throttle = share(input.throttle),
                         .brake = share(input.brake),
                         .steer = share(input.steer),
                         .handbrake = input.handbrake,
                         .boost = input.boost,
                         .gear = input.gear,
                         .clutch = share(input.clutch),
                         .pitch = share(input.pitch),
                         .roll = share(input.roll)}
        .clamped();
}

sim::PlayCharacter play_of(sim::EntityId seat, const PlayerInput& input) {
    const auto posture =
        static_cast<sim::Posture>(std::clamp<int>(input.posture, 0, static_cast<int>(sim::Posture::kProne)));
    const sim::Aim aim{kAimStep * input.aim_yaw, kAimStep * input.aim_pitch};
    return {.target = seat,
            .x = sim::Tuning::of(input.walk_x, 127),
            .z = sim::Tuning::of(input.walk_z, 127),
            .jump = input.jump,
            .use = input.use,
            .posture = posture,
            .controls = controls_of(input),
            .aim = input.aims ? std::optional(aim.normalised()) : std::nullopt,
            .sprint = input.sprint,
            .mantle = input.mantle,
            .grab = input.grab,
            .toss = input.toss,
            .next_place = input.next_place};
}

}  // namespace

std::int16_t aim_steps(double angle) {
    return static_cast<std::int16_t>(std::lround(std::remainder(angle / std::numbers::pi, 2) * 32'768));
}

std::optional<sim::Command> command_for(sim::EntityId seat, const sim::EntityKind& kind, const PlayerInput& input) {
    if (kind.holds<sim::VehicleDef>()) {
        return sim::Command{sim::VehicleCommand{sim::Drive{seat, controls_of(input)}}};
    }
    if (kind.holds<sim::CharacterDef>()) {
        return sim::Command{sim::CharacterCommand{play_of(seat, input)}};
    }
    return std::nullopt;
}

sim::GameInput game_input_of(sim::EntityId seat, const PlayerInput& input) {
    sim::GameInput spare{seat, input.buttons};
    for (std::size_t axis = 0; axis < input.axes.size(); ++axis) {
        spare.axes[axis] = std::max(sim::Tuning::of(input.axes[axis], 32'767), -sim::Tuning::one());
    }
    return spare;
}

}  // namespace crumple::protocol
