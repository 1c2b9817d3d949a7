#pragma once

#include "client/math/vectors.h"
#include "sim/characters/limb_animation.h"
#include "sim/core/structure.h"

namespace crumple::client {

class ShownScene;
struct SceneBody;

/// What a character does at the moment shown. Its record has been validated.
struct Activity {
    sim::Locomotion locomotion;
    const sim::AnimationRecord& record;
    sim::Moment now;
};

/// These two are for a character's capsule. The velocity is relative to what it stands on.
Activity activity_of(const ShownScene& scene, const SceneBody& capsule);
glm::vec3 own_velocity_of(const ShownScene& scene, const SceneBody& capsule);

/// An empty one, if the body has none that makes sense.
const sim::AnimationRecord& animation_in(const sim::BodyRecord& record);

}  // namespace crumple::client
