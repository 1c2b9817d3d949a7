#include "protocol/replication/player_input.h"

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

}  // namespace

std::optional<sim::Command> command_for(sim::EntityId seat, const sim::EntityKind& kind, const PlayerInput& input) {
    if (kind.holds<sim::VehicleDef>()) {
        return sim::Command{sim::VehicleCommand{sim::Drive{seat, controls_of(input)}}};
    }
    if (kind.holds<sim::CharacterDef>()) {
        const auto posture =
            static_cast<sim::Posture>(std::clamp<int>(input.posture, 0, static_cast<int>(sim::Posture::kProne)));
        return sim::Command{sim::CharacterCommand{sim::PlayCharacter{seat, sim::Tuning::of(input.walk_x, 127),
                                                                     sim::Tuning::of(input.walk_z, 127), input.jump,
                                                                     input.use, posture, controls_of(input)}}};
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
