#pragma once

#include "client/viewer/link/view_settings.h"
#include "client/viewer/render/draw_list.h"
#include "client/viewer/render/lens.h"
#include "crumple/view.h"

namespace crumple::viewer {

/// What each colour of an overlay stands for.
struct LegendEntry {
    Overlay overlay;
    const char* meaning;
    LineColour colour;
};
std::span<const LegendEntry> overlay_legend();

/// Adds the lines of the overlays that are on, but for that of stress. Contacts come from a live session.
void draw_overlays(const Overlays& overlays, const View& view, std::span<const Contact> contacts, const Lens& lens,
                   DrawList& list);

}  // namespace crumple::viewer
