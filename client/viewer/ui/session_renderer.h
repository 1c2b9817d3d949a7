#pragma once

#include "client/viewer/render/gpu_scene.h"
#include "client/viewer/render/renderer.h"
#include "client/viewer/session/session.h"

namespace crumple::viewer {

/// Draws a session's world with its overlays.
class SessionRenderer {
public:
    explicit SessionRenderer(bool fine) : renderer_(fine) {
        if (!fine) list_.tolerance = 1;
    }

    /// It leaves the picture bound, as a Renderer does, and tells the session what it took.
    void draw(Session& session, const Lens& lens);
    void present() const { renderer_.present(); }

private:
    Renderer renderer_;
    GpuScene scene_;
    std::uint32_t world_number_ = 0;
    DrawList list_;
};

}  // namespace crumple::viewer
