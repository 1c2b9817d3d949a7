#pragma once

#include <memory>
#include <stdexcept>

#include "client/viewer/link/view_settings.h"
#include "client/viewer/render/vectors.h"

struct SDL_Window;

namespace crumple::viewer {

/// There is no display or no OpenGL 3.3. The text says what to do.
class NoGraphics : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// SDL, a window, and a current OpenGL context. For a screenshot the window is hidden, and needs no display.
class Window {
public:
    /// Throws NoGraphics.
    explicit Window(const ViewSettings& settings);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window() { close(); }

    /// The two differ on a dense screen. The mouse is measured in points.
    glm::ivec2 size_in_pixels() const;
    glm::ivec2 size_in_points() const;
    /// Whether the processor does the drawing.
    bool is_software() const { return is_software_; }

    void swap() const;
    void toggle_full_screen() const;

private:
    /// Gives SDL's reason if it fails. `driver` may be null, to let SDL choose.
    std::string open(const ViewSettings& settings, const char* driver);
    void close();

    SDL_Window* window_ = nullptr;
    void* context_ = nullptr;
    bool is_software_ = false;
};

}  // namespace crumple::viewer
