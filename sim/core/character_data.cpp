#include "sim/core/character_data.h"

#include <algorithm>

#include "sim/math/checks.h"

namespace crumple::sim {

Figure CharacterType::figure(Posture posture) const {
    const Length tall = posture == Posture::kStand    ? height
                        : posture == Posture::kCrouch ? crouch_height
                                                      : prone_height;
    // A posture is never taller than the one above it, so a short character needs only its height set.
    const Length top = std::min({tall, height, posture == Posture::kProne ? crouch_height : height});
    return {std::min(radius + skin_width, top / 2), top};
}

Aim Aim::normalised() const {
    const Angle within_turn{yaw.raw % (kPi * 2).raw};
    return {within_turn > kPi    ? within_turn - kPi * 2
            : within_turn < -kPi ? within_turn + kPi * 2
                                 : within_turn,
            std::clamp(pitch, -kPi / 2, kPi / 2)};
}

Direction Aim::direction() const {
    const SineCosine round = sine_cosine(yaw);
    const SineCosine rise = sine_cosine(pitch);
    return {round.sine * rise.cosine, rise.sine, round.cosine * rise.cosine};
}

void validate(const CharacterType& type) {
    require_within("height", type.height, "0.2", "20");
    require_within("crouch_height", type.crouch_height, "0.2", "20");
    require_within("prone_height", type.prone_height, "0.2", "20");
    require_within("radius", type.radius, "0.05", "5");
    require_within("skin_width", type.skin_width, "0.001", "0.05");
    require_within("step_height", type.step_height, "0", "10");
    require(type.max_slope >= Angle{} && type.max_slope <= from_degrees(85.01_number), "max_slope",
            "must be from 0 to 85 degrees");
    require_within("mass", type.mass, "1", "100000");
    require_within("acceleration", type.acceleration, "0.01", "2000");
    require_within("braking", type.braking, "0.01", "2000");
    require_within("air_control", type.air_control, "0", "2000");
    require_within("jump_height", type.jump_height, "0", "100");
    require_within("push_strength", type.push_strength, "0", "10000000");
    require_within("run_speed", type.run_speed, "0", "50");
    require_within("knockdown_speed", type.knockdown_speed, "0.1", "2000");
    require_within("sprint_speed", type.sprint_speed, "0", "50");
    require_within("mantle_height", type.mantle_height, "0", "20");
    require_within("carry_mass", type.carry_mass, "0", "100000");
    require_within("throw_speed", type.throw_speed, "0", "100");
}

}  // namespace crumple::sim
