#include "sim/characters/character_state.h"

#include "sim/dynamics/validation.h"
#include "sim/math/aabb.h"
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
    const auto is_normal = [](const std::optional<Aim>& aim) { return !aim || aim->normalised() == *aim; };
    require(is_normal(state.intent.aim) && (!state.played || is_normal(state.played->aim)),
            "a character has an impossible aim");
    require(!state.ledge || Aabb{}.inflated(100_m).contains({*state.ledge, *state.ledge}),
            "a character has an impossible ledge");
    validate(state.tuning);
}

void validate(const TuneCharacter& tuning) {
    if (tuning.run_speed) require_within("run_speed", *tuning.run_speed, "0", "50");
    if (tuning.sprint_speed) require_within("sprint_speed", *tuning.sprint_speed, "0", "50");
    if (tuning.jump_height) require_within("jump_height", *tuning.jump_height, "0", "100");
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_TYPE(crumple::sim::CharacterState);
