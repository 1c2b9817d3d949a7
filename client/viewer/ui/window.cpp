#include "client/viewer/ui/window.h"

#include <SDL.h>

#include "client/viewer/render/gl.h"

namespace crumple::viewer {
namespace {

/// SDL falls back on these when there is no display, and they show nothing.
bool is_unseen_driver() {
    const char* driver = SDL_GetCurrentVideoDriver();
    return driver == nullptr || SDL_strcmp(driver, "offscreen") == 0 || SDL_strcmp(driver, "dummy") == 0;
}

}  // namespace

Window::Window(const ViewSettings& settings) {
    const bool is_hidden = !settings.screenshot.empty();
    std::string failure = open(settings, is_hidden ? "offscreen" : nullptr);
    if (is_hidden && !failure.empty() && open(settings, nullptr).empty()) failure.clear();
    if (!is_hidden && is_unseen_driver()) {
        close();
        throw NoGraphics(
            "there is no display to open a window on. Run it on a desktop or under xvfb-run, or take a picture with "
            "--screenshot FILE.png, which needs none");
    }
    if (!failure.empty()) {
        close();
        throw NoGraphics("the viewer needs OpenGL 3.3, and cannot get it (" + failure +
                         "). Install or update the graphics driver. Without a graphics card, Mesa draws in software; "
                         "on Debian: apt-get install libgl1-mesa-dri libegl1 libgl1");
    }
    const std::string_view renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    is_software_ = renderer.starts_with("llvmpipe") || renderer.starts_with("softpipe");
    SDL_GL_SetSwapInterval(1);
    // The keyboard is enough, so this may fail.
    if (!is_hidden) SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);
}

std::string Window::open(const ViewSettings& settings, const char* driver) {
    close();
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEODRIVER, driver);
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return SDL_GetError();
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    const Uint32 manner =
        settings.screenshot.empty() ? SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI : SDL_WINDOW_HIDDEN;
    window_ = SDL_CreateWindow(("Crumple: " + settings.title).c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                               settings.size[0], settings.size[1], SDL_WINDOW_OPENGL | manner);
    context_ = window_ == nullptr ? nullptr : SDL_GL_CreateContext(window_);
    return context_ == nullptr ? std::string("SDL says: ") + SDL_GetError() : "";
}

void Window::close() {
    if (context_ != nullptr) SDL_GL_DeleteContext(std::exchange(context_, nullptr));
    if (window_ != nullptr) SDL_DestroyWindow(std::exchange(window_, nullptr));
    SDL_Quit();
}

glm::ivec2 Window::size_in_pixels() const {
    glm::ivec2 size{};
    SDL_GL_GetDrawableSize(window_, &size.x, &size.y);
    return max(size, 1);
}

glm::ivec2 Window::size_in_points() const {
    glm::ivec2 size{};
    SDL_GetWindowSize(window_, &size.x, &size.y);
    return max(size, 1);
}

void Window::swap() const { SDL_GL_SwapWindow(window_); }

void Window::toggle_full_screen() const {
    const bool is_full = (SDL_GetWindowFlags(window_) & SDL_WINDOW_FULLSCREEN) != 0;
    SDL_SetWindowFullscreen(window_, is_full ? 0 : static_cast<Uint32>(SDL_WINDOW_FULLSCREEN_DESKTOP));
}

}  // namespace crumple::viewer
