#include "client/viewer/painter.h"

#include "client/viewer/stage/overlays.h"

namespace crumple::viewer {

void Painter::draw(const Session& session, const Lens& lens) {
    if (std::exchange(world_number_, session.world_number()) != session.world_number()) stage_ = {};
    list_.clear();
    if (const View* view = session.view()) {
        Effects effects = view->effects();
        effects.set_viewpoint(
            Viewpoint{to_array(lens.eye), to_array(lens.forward), 2 * std::atan(length(lens.spread()))});
        stage_.paint(*view, effects.latest(), lens, list_);
        draw_overlays(session.settings.overlays, *view,
                      session.client ? session.client->contacts() : std::span<const Contact>{}, lens, list_);
    }
    renderer_.draw(list_, lens);
}

}  // namespace crumple::viewer
