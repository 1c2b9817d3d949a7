#pragma once

#include "client/viewer/render/renderer.h"
#include "client/viewer/session.h"
#include "client/viewer/stage/stage.h"

namespace crumple::viewer {

/// Draws a session's world with its overlays.
class Painter {
public:
    explicit Painter(bool fine) : renderer_(fine) {}

    /// It leaves the picture bound, as a Renderer does.
    void draw(const Session& session, const Lens& lens);
    void present() const { renderer_.present(); }

private:
    Renderer renderer_;
    Stage stage_;
    std::uint32_t world_number_ = 0;
    DrawList list_;
};

}  // namespace crumple::viewer
