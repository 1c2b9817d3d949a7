// Debian ships ImGui's own backends only under /usr/share/doc, which slim systems leave out.
#pragma once

#include <vector>

#include <SDL.h>

#include "client/viewer/render/gl.h"
#include "client/viewer/render/vectors.h"

namespace crumple::viewer {

/// Dear ImGui's context, fed by SDL and drawn with OpenGL. There is one at a time.
class ImGuiBackend {
public:
    ImGuiBackend();
    ImGuiBackend(const ImGuiBackend&) = delete;
    ImGuiBackend& operator=(const ImGuiBackend&) = delete;
    ~ImGuiBackend();

    void handle(const SDL_Event& event);
    void begin_frame(const glm::ivec2& points, float seconds);
    void end_frame();
    /// The frame that ended last, over the bound framebuffer.
    void draw(const glm::ivec2& pixels) const;

private:
    Program program_{"interface"};
    Texture font_;
    VertexArray attributes_;
    Buffer vertices_;
    Buffer indices_;
    /// ImGui sees what is down once a frame, so a press lasts until then even if it has been let go.
    std::vector<bool*> released_;
};

}  // namespace crumple::viewer
