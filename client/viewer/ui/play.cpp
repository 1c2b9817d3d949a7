#include "client/viewer/ui/play.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "client/viewer/render/images.h"
#include "client/viewer/session/controls.h"
#include "client/viewer/ui/interface.h"
#include "client/viewer/ui/session_renderer.h"
#include "client/viewer/ui/speaker.h"

namespace crumple::viewer {
namespace {

using Clock = std::chrono::steady_clock;

constexpr float kRadiansPerPoint = 0.005F;
/// A longer frame, as after a stall, counts as this long.
constexpr float kLongestFrameSeconds = 0.5F;
/// For when the driver does not wait for the screen.
constexpr auto kShortestFrame = std::chrono::milliseconds(4);
/// Drawing in software would otherwise take all the processor from the game.
constexpr auto kShortestSoftwareFrame = std::chrono::milliseconds(33);
constexpr int kSkipSeconds = 5;

void replay_key(Playback& playback, SDL_Keycode key) {
    const double tick = playback.view().tick();
    const double skip = kSkipSeconds * playback.view().tick_rate();
    switch (key) {
        case SDLK_SPACE:
            toggle_pause(playback);
            break;
        case SDLK_COMMA:
            playback.step(-1);
            break;
        case SDLK_PERIOD:
            playback.step(1);
            break;
        case SDLK_LEFT:
            playback.seek(tick - skip);
            break;
        case SDLK_RIGHT:
            playback.seek(tick + skip);
            break;
        case SDLK_DOWN:
            playback.set_speed(playback.speed() / 2);
            break;
        case SDLK_UP:
            playback.set_speed(playback.speed() * 2);
            break;
        case SDLK_HOME:
            playback.seek(static_cast<double>(playback.first_tick()));
            break;
        case SDLK_END:
            playback.seek(static_cast<double>(playback.last_tick()));
            break;
        default:
            break;
    }
}

void admin_key(Session& session, const SDL_Keysym& key) {
    const View* view = session.view();
    const Entity* seat = session.seat();
    if (key.sym == SDLK_F5 && session.settings.local) session.channel.send(Message::Kind::kReload);
    if (key.sym == SDLK_t) {
        const std::size_t next = (static_cast<std::size_t>(session.tool.kind) + 1) % Tool::kNames.size();
        session.tool.kind = static_cast<Tool::Kind>(next);
        session.notify(std::string("Click to ") + Tool::kNames[next]);
    }
    if (view == nullptr) return;
    if (key.sym == SDLK_r && (key.mod & KMOD_SHIFT) != 0) {
        session.admin->repair_all(*view);
    } else if (key.sym == SDLK_r && seat != nullptr) {
        session.admin->repair(*seat);
    } else if (key.sym == SDLK_BACKSPACE && seat != nullptr) {
        if (const Body* body = body_of(*view, seat->id)) session.admin->set_upright(*seat, *body);
    }
}

void sound_key(Session& session, SDL_Keycode key) {
    constexpr int kVolumeStep = 10;
    ViewSettings& settings = session.settings;
    if (key == SDLK_F3) {
        settings.is_muted = !settings.is_muted;
    } else if (key == SDLK_MINUS || key == SDLK_EQUALS || key == SDLK_PLUS) {
        settings.volume = std::clamp(settings.volume + (key == SDLK_MINUS ? -kVolumeStep : kVolumeStep), 0, 100);
        settings.is_muted = false;
    } else {
        return;
    }
    session.notify(settings.is_muted ? "Muted" : "Volume " + std::to_string(settings.volume) + "%");
}

/// In the current folder, under the first name that is free.
void save_numbered_picture(Session& session, const glm::ivec2& size) {
    std::string file;
    std::error_code ignored;
    for (int number = 1; file.empty() || std::filesystem::exists(file, ignored); ++number) {
        file = "crumple-" + std::to_string(number) + ".png";
    }
    try {
        save_picture(file, size.x, size.y);
        session.notify("Saved " + file);
    } catch (const InputError& error) {
        session.notify(error.what(), true);
    }
}

class Player {
public:
    Player(Session& session, const Window& window)
        : session_(session),
          window_(window),
          renderer_(session.settings.quality == Quality::kHigh ||
                    (session.settings.quality == Quality::kAutomatic && !window.is_software())),
          speaker_(session) {}

    /// False once it is over.
    bool frame(float seconds) {
        controls_.begin_frame();
        for (SDL_Event event; SDL_PollEvent(&event) != 0;) handle(event);
        controls_.set_typing(interface_.wants_keys());
        controls_.move_camera(session_.camera, seconds);
        if (session_.client) {
            const VehicleView* vehicle = session_.vehicle();
            Input input = controls_.drive(session_.camera, vehicle != nullptr ? vehicle->speed : 0, seconds);
            if (const std::optional<Session::Sights> sights = session_.sights()) input.aim = sights->aim;
            session_.client->set_input(input);
        }
        session_.update(seconds);
        speaker_.update(session_, seconds);

        const glm::ivec2 size = window_.size_in_pixels();
        renderer_.draw(session_, session_.camera.lens(size));
        if (std::exchange(wants_picture_, false)) save_numbered_picture(session_, size);
        interface_.lay_out(session_, window_.size_in_points(), seconds);
        interface_.draw(size);
        renderer_.present();
        window_.swap();
        return !is_over_ && !session_.channel.is_closed();
    }

private:
    void handle(const SDL_Event& event) {
        controls_.handle(event);
        const bool holds_mouse = SDL_GetRelativeMouseMode() == SDL_TRUE;
        if (!holds_mouse || event.type != SDL_MOUSEBUTTONDOWN) interface_.handle(event);
        if (event.type == SDL_QUIT) is_over_ = true;
        if (event.type == SDL_KEYDOWN && !interface_.wants_keys()) handle_key(event.key);
        if (event.type == SDL_CONTROLLERBUTTONDOWN && event.cbutton.button == SDL_CONTROLLER_BUTTON_BACK) {
            session_.follow_next(1);
        }
        if (event.type == SDL_MOUSEMOTION && (holds_mouse || (event.motion.state & SDL_BUTTON_RMASK) != 0)) {
            session_.camera.turn(glm::vec2(event.motion.xrel, -event.motion.yrel) * kRadiansPerPoint);
        }
        if (interface_.wants_mouse()) return;
        if (event.type == SDL_MOUSEWHEEL) session_.camera.zoom(static_cast<float>(event.wheel.y));
        if (event.type == SDL_MOUSEBUTTONDOWN && event.button.button == SDL_BUTTON_LEFT && !holds_mouse) {
            const Lens lens = session_.camera.lens(window_.size_in_points());
            const glm::vec2 share = glm::vec2(event.button.x, event.button.y) / glm::vec2(lens.size);
            session_.click({lens.eye, lens.ray({2 * share.x - 1, 1 - 2 * share.y})});
        }
    }

    void handle_key(const SDL_KeyboardEvent& event) {
        const SDL_Keysym& key = event.keysym;
        if (session_.playback && (event.repeat == 0 || key.sym != SDLK_SPACE)) replay_key(*session_.playback, key.sym);
        if (event.repeat == 0 || key.sym != SDLK_F3) sound_key(session_, key.sym);
        if (event.repeat != 0) return;
        if (session_.admin) admin_key(session_, key);
        if (const auto digit = static_cast<std::size_t>(key.scancode - SDL_SCANCODE_1); digit < kOverlayNames.size()) {
            session_.settings.overlays.shown.flip(digit);
        }
        switch (key.sym) {
            case SDLK_ESCAPE:
                is_over_ = SDL_GetRelativeMouseMode() == SDL_FALSE;
                SDL_SetRelativeMouseMode(SDL_FALSE);
                break;
            case SDLK_m:
                SDL_SetRelativeMouseMode(SDL_GetRelativeMouseMode() == SDL_TRUE ? SDL_FALSE : SDL_TRUE);
                break;
            case SDLK_F1:
                interface_.toggle_help();
                break;
            case SDLK_F2:
                session_.settings.panels = !session_.settings.panels;
                break;
            case SDLK_F11:
                window_.toggle_full_screen();
                break;
            case SDLK_F12:
                wants_picture_ = true;
                break;
            case SDLK_TAB:
                session_.follow_next((key.mod & KMOD_SHIFT) != 0 ? -1 : 1);
                break;
            case SDLK_c:
                toggle_camera();
                break;
            default:
                break;
        }
    }

    /// From another entity, it comes back to the player's own first.
    void toggle_camera() {
        if (const Entity* seat = session_.seat(); seat != nullptr && seat->id != session_.camera.followed()) {
            session_.camera.follow(seat->id);
        } else {
            session_.camera.toggle();
        }
    }

    Session& session_;
    const Window& window_;
    SessionRenderer renderer_;
    Speaker speaker_;
    Interface interface_;
    Controls controls_;
    bool wants_picture_ = false;
    bool is_over_ = false;
};

}  // namespace

void play(Session& session, const Window& window) {
    Player player(session, window);
    Clock::time_point start = Clock::now();
    for (float seconds = 0; player.frame(seconds);) {
        std::this_thread::sleep_until(start + (window.is_software() ? kShortestSoftwareFrame : kShortestFrame));
        const Clock::time_point previous = std::exchange(start, Clock::now());
        seconds = std::min(std::chrono::duration<float>(start - previous).count(), kLongestFrameSeconds);
    }
}

}  // namespace crumple::viewer
