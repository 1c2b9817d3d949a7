#include "sim/characters/character_state.h"

#include "sim/dynamics/validation.h"
#include "sim/math/checks.h"
#include "sim/math/limits.h"

namespace crumple::sim {

void validate(const CharacterState& state) {
    validate(state.feet);
    validate(state.ground_pose);
    const auto is_within = [](const Velocity& velocity, Speed most) {
        return highest(lowest(velocity, {most, most, most}), {-most, -most, -most}) == velocity;
    };
    require(is_within(state.intent.velocity, Intent::kFastest) && state.intent.velocity.y == Speed{} &&
                state.heading >= -kPi * 2 && state.heading <= kPi * 2 && state.floor >= -100_m && state.floor <= 100_m,
            "a character has an impossible state");
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_TYPE(crumple::sim::CharacterState);
