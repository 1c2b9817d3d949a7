#include "client/animation/activity.h"

#include <algorithm>
#include <cmath>

#include "client/scene/shown_scene.h"
#include "crumple/error.h"

namespace crumple::client {
namespace {

template <class Fixed>
Fixed fixed_within(float value, float most) {
    const float held = std::isfinite(value) ? std::clamp(value, -most, most) : 0;
    return Fixed::from_raw(std::llround(std::ldexp(held, Fixed::kFractionBits)));
}

}  // namespace

// A server can send anything, and what makes no sense is not shown.
const sim::AnimationRecord& animation_in(const sim::BodyRecord& record) {
    static const sim::AnimationRecord none;
    if (!record.animation) return none;
    try {
        validate(*record.animation);
    } catch (const InputError&) {
        return none;
    }
    return *record.animation;
}

glm::vec3 own_velocity_of(const ShownScene& scene, const SceneBody& capsule) {
    const Body& motion = scene.motion_of(capsule);
    const Body* carrier = scene.find_body(capsule.record->character->carrier);
    if (carrier == nullptr) return to_glm(motion.velocity);
    const glm::vec3 arm = offset_between(carrier->position, motion.position);
    return to_glm(motion.velocity) - to_glm(carrier->velocity) - cross(to_glm(carrier->angular_velocity), arm);
}

Activity activity_of(const ShownScene& scene, const SceneBody& capsule) {
    const Body& motion = scene.motion_of(capsule);
    const sim::BodyRecord& record = *capsule.record;
    const glm::quat from_world = conjugate(unit_rotation(to_rotation(motion.rotation)));
    const glm::vec3 velocity = from_world * own_velocity_of(scene, capsule);
    const auto speed = [](float value) { return fixed_within<sim::Speed>(value, 500); };
    const double tick = std::isfinite(scene.tick()) ? std::clamp(scene.tick(), 0., 1e15) : 0;
    Activity activity{{*record.character, {speed(velocity.x), speed(velocity.y), speed(velocity.z)}, {}, record.entity},
                      animation_in(record),
                      {static_cast<sim::Tick>(tick), std::max(scene.settings().tick_rate, 1),
                       fixed_within<sim::Tuning>(static_cast<float>(tick - std::floor(tick)), 1)}};
    if (motion.aim) {
        const auto [yaw, pitch] = *motion.aim;
        const glm::vec3 ahead = from_world * glm::vec3{std::sin(yaw), 0, std::cos(yaw)};
        activity.locomotion.aim = {fixed_within<sim::Angle>(std::atan2(ahead.x, ahead.z), 4),
                                   fixed_within<sim::Angle>(pitch, 1.6F)};
    }
    return activity;
}

}  // namespace crumple::client
