#include "client/viewer/painter.h"

#include "client/viewer/stage/overlays.h"

namespace crumple::viewer {

void Painter::draw(const Session& session, const Lens& lens) {
    if (std::exchange(world_number_, session.world_number()) != session.world_number()) stage_ = {};
    list_.clear();
    if (const View* view = session.view()) {
        stage_.paint(*view, {}, lens, list_);
        draw_overlays(session.settings.overlays, *view, lens, list_);
    }
    renderer_.draw(list_, lens);
}

}  // namespace crumple::viewer
