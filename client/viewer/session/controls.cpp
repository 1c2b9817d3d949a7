#include "client/viewer/session/controls.h"

#include <algorithm>

namespace crumple::viewer {
namespace {

constexpr float kDeadZone = 0.15F;
constexpr float kSteerPerSecond = 5;
/// Slower than this, the other pedal reverses and no longer brakes.
constexpr float kCreepSpeed = 1;
constexpr float kStickRadiansPerSecond = 2.5F;
constexpr float kHurry = 4;
/// Of a character's run speed.
constexpr float kWalkShare = 0.5F;

}  // namespace

void Controls::handle(const SDL_Event& event) {
    if (event.type == SDL_KEYDOWN) pressed_.set(event.key.keysym.scancode);
    if (event.type == SDL_MOUSEBUTTONDOWN && event.button.button == SDL_BUTTON_LEFT) clicked_ = true;
    if (event.type != SDL_CONTROLLERDEVICEADDED && event.type != SDL_CONTROLLERDEVICEREMOVED) return;
    if (gamepad_ && SDL_GameControllerGetAttached(gamepad_.get()) == SDL_TRUE) return;
    gamepad_.reset();
    for (int device = 0; device < SDL_NumJoysticks() && !gamepad_; ++device) {
        gamepad_.reset(SDL_GameControllerOpen(device));
    }
}

Input Controls::drive(const Camera& camera, float speed, float seconds) {
    const glm::vec2 wanted = direction_keys(camera);
    key_steer_ += std::clamp(wanted.x - key_steer_, -kSteerPerSecond * seconds, kSteerPerSecond * seconds);
    const float pedal = wanted.y + stick(SDL_CONTROLLER_AXIS_TRIGGERRIGHT) - stick(SDL_CONTROLLER_AXIS_TRIGGERLEFT);
    const bool brakes = pedal * speed < 0 && std::abs(speed) > kCreepSpeed;
    const Lens lens = camera.lens({});
    const glm::vec2 way = wanted + glm::vec2(stick(SDL_CONTROLLER_AXIS_LEFTX), -stick(SDL_CONTROLLER_AXIS_LEFTY));
    const bool hurries = (is_down(SDL_SCANCODE_LSHIFT) && !camera.is_free()) || is_down(SDL_CONTROLLER_BUTTON_B);
    const glm::vec3 walk = (lens.right() * way.x + cross(kUp, lens.right()) * way.y) / std::max(length(way), 1.0F) *
                           (is_down(SDL_SCANCODE_LALT) ? kWalkShare : 1);
    const bool presses_space = is_down(SDL_SCANCODE_SPACE) || is_down(SDL_CONTROLLER_BUTTON_A);
    return {.throttle = brakes ? 0 : pedal,
            .brake = brakes ? std::abs(pedal) : 0,
            .steer = key_steer_ + stick(SDL_CONTROLLER_AXIS_LEFTX),
            .handbrake = presses_space,
            .boost = hurries,
            .pitch = keys(SDL_SCANCODE_I, SDL_SCANCODE_K) + stick(SDL_CONTROLLER_AXIS_LEFTY),
            .roll = keys(SDL_SCANCODE_J, SDL_SCANCODE_L) +
                    (is_down(SDL_CONTROLLER_BUTTON_RIGHTSHOULDER) ? 1.0F : 0.0F) -
                    (is_down(SDL_CONTROLLER_BUTTON_LEFTSHOULDER) ? 1.0F : 0.0F),
            .buttons = buttons(),
            .walk = {walk.x, walk.z},
            .jump = presses_space,
            .use = is_down(SDL_SCANCODE_F) || is_down(SDL_CONTROLLER_BUTTON_Y),
            .posture = posture(),
            .sprint = hurries,
            .mantle = presses_space,
            .grab = (is_down(SDL_SCANCODE_E) && !camera.is_free()) || is_down(SDL_CONTROLLER_BUTTON_DPAD_LEFT),
            .toss = (is_down(SDL_SCANCODE_Q) && !camera.is_free()) || is_down(SDL_CONTROLLER_BUTTON_DPAD_RIGHT),
            .next_place = is_down(SDL_SCANCODE_G) || is_down(SDL_CONTROLLER_BUTTON_DPAD_UP)};
}

std::uint16_t Controls::buttons() const {
    const bool clicks = SDL_GetRelativeMouseMode() == SDL_TRUE &&
                        (clicked_ || (SDL_GetMouseState(nullptr, nullptr) & SDL_BUTTON_LMASK) != 0);
    unsigned held = clicks || is_down(SDL_CONTROLLER_BUTTON_RIGHTSTICK) ? 1 : 0;
    unsigned bit = 1;
    for (const SDL_Scancode key : {SDL_SCANCODE_LCTRL, SDL_SCANCODE_V, SDL_SCANCODE_B, SDL_SCANCODE_N}) {
        if (is_down(key)) held |= bit;
        bit <<= 1U;
    }
    return static_cast<std::uint16_t>(held);
}

Posture Controls::posture() const {
    if (is_down(SDL_SCANCODE_Z) || is_down(SDL_CONTROLLER_BUTTON_DPAD_DOWN)) return Posture::kProne;
    return is_down(SDL_SCANCODE_X) || is_down(SDL_CONTROLLER_BUTTON_X) ? Posture::kCrouch : Posture::kStand;
}

void Controls::move_camera(Camera& camera, float seconds) const {
    camera.turn(glm::vec2(stick(SDL_CONTROLLER_AXIS_RIGHTX), -stick(SDL_CONTROLLER_AXIS_RIGHTY)) *
                (kStickRadiansPerSecond * seconds));
    const glm::vec3 way(keys(SDL_SCANCODE_A, SDL_SCANCODE_D), keys(SDL_SCANCODE_Q, SDL_SCANCODE_E),
                        keys(SDL_SCANCODE_S, SDL_SCANCODE_W));
    camera.fly(way, is_down(SDL_SCANCODE_LSHIFT) ? kHurry * seconds : seconds);
}

bool Controls::is_down(SDL_Scancode key) const {
    return !typing_ && (pressed_.test(key) || SDL_GetKeyboardState(nullptr)[key] != 0);
}

bool Controls::is_down(SDL_GameControllerButton button) const {
    return gamepad_ && SDL_GameControllerGetButton(gamepad_.get(), button) != 0;
}

float Controls::keys(SDL_Scancode less, SDL_Scancode more) const {
    return (is_down(more) ? 1.0F : 0.0F) - (is_down(less) ? 1.0F : 0.0F);
}

float Controls::stick(SDL_GameControllerAxis axis) const {
    if (!gamepad_) return 0;
    const float value = static_cast<float>(SDL_GameControllerGetAxis(gamepad_.get(), axis)) / SDL_JOYSTICK_AXIS_MAX;
    return std::copysign(std::max(std::abs(value) - kDeadZone, 0.0F) / (1 - kDeadZone), value);
}

glm::vec2 Controls::direction_keys(const Camera& camera) const {
    glm::vec2 way(keys(SDL_SCANCODE_LEFT, SDL_SCANCODE_RIGHT), keys(SDL_SCANCODE_DOWN, SDL_SCANCODE_UP));
    if (!camera.is_free()) way += glm::vec2(keys(SDL_SCANCODE_A, SDL_SCANCODE_D), keys(SDL_SCANCODE_S, SDL_SCANCODE_W));
    return clamp(way, -1.0F, 1.0F);
}

}  // namespace crumple::viewer
