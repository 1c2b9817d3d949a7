#pragma once

#include "client/viewer/ui/backend.h"
#include "client/viewer/ui/panels.h"

namespace crumple::viewer {

/// All that is drawn over the world.
class Interface {
public:
    Interface();

    void handle(const SDL_Event& event) { backend_.handle(event); }
    /// Whether a panel has them, so that the world should not.
    bool wants_keys() const;
    bool wants_mouse() const;
    void toggle_help() { shows_help_ = !shows_help_; }

    /// Also does what the player has clicked.
    void lay_out(Session& session, const glm::ivec2& points, float seconds);
    void draw(const glm::ivec2& pixels) const { backend_.draw(pixels); }

private:
    ImGuiBackend backend_;
    TypedText typed_;
    bool shows_help_ = true;
};

}  // namespace crumple::viewer
