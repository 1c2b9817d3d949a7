#include "client/viewer/ui/session_renderer.h"

#include "client/viewer/render/overlays.h"
#include "client/viewer/render/stress_overlay.h"

namespace crumple::viewer {

void SessionRenderer::draw(Session& session, const Lens& lens) {
    if (std::exchange(world_number_, session.world_number()) != session.world_number()) scene_ = {};
    list_.clear();
    if (const View* view = session.view()) {
        Effects effects = view->effects();
        effects.set_viewpoint(
            Viewpoint{to_array(lens.eye), to_array(lens.forward), 2 * std::atan(length(lens.spread()))});
        scene_.list_surfaces(*view, effects.latest(), lens, list_);
        if (session.settings.overlays.has(Overlay::kStress)) draw_stress(*view, lens, scene_, list_);
        draw_overlays(session.settings.overlays, *view,
                      session.client ? session.client->contacts() : std::span<const Contact>{}, lens, list_);
    }
    session.drawn = renderer_.draw(list_, lens);
}

}  // namespace crumple::viewer
