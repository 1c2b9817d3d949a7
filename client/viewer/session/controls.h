#pragma once

#include <bitset>
#include <memory>

#include <SDL.h>

#include "client/viewer/session/camera.h"
#include "crumple/client_types.h"

namespace crumple::viewer {

/// The keys and the gamepad that are held down, as a player's input and a camera's moves.
class Controls {
public:
    void begin_frame() {
        pressed_.reset();
        clicked_ = false;
    }
    /// It also takes up a gamepad when one is plugged in.
    void handle(const SDL_Event& event);
    /// While the player types into a panel, keys do nothing here.
    void set_typing(bool typing) { typing_ = typing; }

    /// `speed` is the vehicle's, forwards: asking for the other way brakes first. Walking is relative to the camera.
    Input drive(const Camera& camera, float speed, float seconds);
    void move_camera(Camera& camera, float seconds) const;

private:
    bool is_down(SDL_Scancode key) const;
    bool is_down(SDL_GameControllerButton button) const;
    Posture posture() const;
    std::uint16_t buttons() const;
    float keys(SDL_Scancode less, SDL_Scancode more) const;
    float stick(SDL_GameControllerAxis axis) const;
    /// To the right and forwards. In free flight the letters are the camera's, and the arrows are left.
    glm::vec2 direction_keys(const Camera& camera) const;

    std::unique_ptr<SDL_GameController, decltype(&SDL_GameControllerClose)> gamepad_{nullptr, SDL_GameControllerClose};
    /// Since the frame began. A tap that is over within one frame still counts.
    std::bitset<SDL_NUM_SCANCODES> pressed_;
    bool clicked_ = false;
    bool typing_ = false;
    /// Keys turn the wheel over a moment, since they have no half way.
    float key_steer_ = 0;
};

}  // namespace crumple::viewer
