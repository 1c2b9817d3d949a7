#pragma once

#include "client/effects/frame_builder.h"
#include "client/effects/sight.h"
#include "client/scene_effects/stage.h"

namespace crumple::client {

/// What every effect is given in one frame.
struct Moment {
    /// The tick that is shown, and the time since the last frame.
    double tick;
    int tick_rate;
    float seconds;
    Float4 gravity;
    Sight sight;
    Stage& stage;
    FrameBuilder& builder;
};

}  // namespace crumple::client
