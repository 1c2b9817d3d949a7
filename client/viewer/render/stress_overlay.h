#pragma once

#include <span>

#include "client/viewer/render/draw_list.h"
#include "client/viewer/render/gpu_scene.h"
#include "client/viewer/render/lens.h"
#include "crumple/view.h"

namespace crumple::viewer {

struct StressShade {
    float load = 0;
    const char* label = "";
    LineColour colour{};
};
/// In order of load. One between two of them has a colour between theirs.
std::span<const StressShade> stress_scale();

/// In place of the structures that the list has, draws each piece in the colour of its most loaded bond.
void draw_stress(const View& view, const Lens& lens, GpuScene& scene, DrawList& list);

}  // namespace crumple::viewer
