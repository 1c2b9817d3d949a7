#include "protocol/replication/player_input.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "crumple/client_types.h"

namespace crumple::protocol {
namespace {

template <class Integer>
Integer steps_of(float value, float lowest) {
    constexpr float kSteps = std::numeric_limits<Integer>::max();
    return std::isnan(value) ? Integer{0} : static_cast<Integer>(std::lround(std::clamp(value, lowest, 1.0F) * kSteps));
}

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

PlayerInput quantised(const Input& input) {
    PlayerInput sent{.throttle = steps_of<std::int8_t>(input.throttle, -1),
                     .steer = steps_of<std::int8_t>(input.steer, -1),
                     .brake = steps_of<std::int8_t>(input.brake, 0),
                     .clutch = steps_of<std::int8_t>(input.clutch, 0),
                     .gear = input.gear,
                     .handbrake = input.handbrake,
                     .boost = input.boost,
                     .buttons = input.buttons,
                     .pitch = steps_of<std::int8_t>(input.pitch, -1),
                     .roll = steps_of<std::int8_t>(input.roll, -1),
                     .walk_x = steps_of<std::int8_t>(input.walk[0], -1),
                     .walk_z = steps_of<std::int8_t>(input.walk[1], -1),
                     .jump = input.jump,
                     .use = input.use,
                     .posture = static_cast<std::int8_t>(input.posture),
                     .sprint = input.sprint,
                     .mantle = input.mantle,
                     .grab = input.grab,
                     .toss = input.toss,
                     .next_place = input.next_place};
    if (input.aim && std::isfinite((*input.aim)[0]) && std::isfinite((*input.aim)[1])) {
        constexpr double kRightAngle = std::numbers::pi / 2;
        sent.aims = true;
        sent.aim_yaw = aim_steps((*input.aim)[0]);
        sent.aim_pitch = aim_steps(std::clamp<double>((*input.aim)[1], -kRightAngle, kRightAngle));
    }
    std::ranges::transform(input.axes, sent.axes.begin(), [](float axis) { return steps_of<std::int16_t>(axis, -1); });
    return sent;
}

Input real_input(const PlayerInput& sent) {
    const auto share = []<class Integer>(Integer steps, float lowest = -1) {
        return std::max(static_cast<float>(steps) / std::numeric_limits<Integer>::max(), lowest);
    };
    Input input{.throttle = share(sent.throttle),
                .brake = share(sent.brake, 0),
                .steer = share(sent.steer),
                .handbrake = sent.handbrake,
                .boost = sent.boost,
                .gear = sent.gear,
                .clutch = share(sent.clutch, 0),
                .pitch = share(sent.pitch),
                .roll = share(sent.roll),
                .buttons = sent.buttons,
                .walk = {share(sent.walk_x), share(sent.walk_z)},
                .jump = sent.jump,
                .use = sent.use,
                .posture = static_cast<Posture>(play_of({}, sent).posture),
                .sprint = sent.sprint,
                .mantle = sent.mantle,
                .grab = sent.grab,
                .toss = sent.toss,
                .next_place = sent.next_place};
    std::ranges::transform(sent.axes, input.axes.begin(), share);
    const auto angle = [](int steps) { return static_cast<float>(steps * std::numbers::pi / 32'768); };
    if (sent.aims) input.aim = {angle(sent.aim_yaw), angle(std::clamp<int>(sent.aim_pitch, -16'384, 16'384))};
    return input;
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
