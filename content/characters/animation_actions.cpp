#include "content/characters/animation_actions.h"

#include "content/reading/common_keys.h"

namespace crumple::content {
namespace {

sim::Command read_animate(const Field& action, const Targets& targets) {
    sim::Animate command{targets.of_kind<sim::CharacterDef>(action["target"])};
    if (const Field clip = action["clip"]; clip && !clip.text().empty()) command.clip = clip.name();
    action["upper"].read(command.upper);
    action["loop"].read(command.loop);
    action["hold"].read(command.hold);
    action["speed"].read(command.speed, {0.01, to_double(sim::Animate::kFastest), ""});
    action["power"].read(command.power, ranges::kFraction);
    return {sim::AnimationCommand{std::move(command)}};
}

sim::Command read_attach_to_bone(const Field& action, const Targets& targets) {
    sim::AttachToBone command{targets.of_kind<sim::CharacterDef>(action["target"]),
                              targets.of_kind<sim::BodyDef>(action["body"]),
                              action["bone"].name(),
                              {},
                              action["rotation"].rotation()};
    action["position"].read(command.position, {-100, 100, "m"});
    return {sim::AnimationCommand{std::move(command)}};
}

sim::Command read_detach_from_bone(const Field& action, const Targets& targets) {
    return {sim::AnimationCommand{sim::DetachFromBone{targets.of_kind<sim::CharacterDef>(action["target"]),
                                                      targets.of_kind<sim::BodyDef>(action["body"])}}};
}

}  // namespace

std::vector<ActionTable> animation_actions() {
    return {{"animate", {"target", "clip", "upper", "loop", "hold", "speed", "power"}, read_animate},
            {"attach_to_bone", {"target", "body", "bone", "position", "rotation"}, read_attach_to_bone},
            {"detach_from_bone", {"target", "body"}, read_detach_from_bone}};
}

}  // namespace crumple::content
