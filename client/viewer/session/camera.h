#pragma once

#include <optional>

#include "client/viewer/link/view_settings.h"
#include "client/viewer/render/lens.h"
#include "crumple/view.h"

namespace crumple::viewer {

/// Chases an entity, looks over a character's shoulder, or flies free.
class Camera {
public:
    /// `subject` is the entity for a chase or an orbit. With none, those give the overview.
    void place(const CameraSetting& setting, const View& view, std::optional<std::uint32_t> subject);

    void follow(std::uint32_t entity);
    /// It stays where it is. The entity is remembered, for `toggle`.
    void set_free();
    void toggle();
    bool is_free() const { return is_free_; }
    std::optional<std::uint32_t> followed() const { return followed_; }

    /// In radians, to the right and upwards.
    void turn(const glm::vec2& by);
    /// Each step comes nearer, or in free flight makes it faster.
    void zoom(float steps);
    /// In free flight. `way` is to the right, upwards and forwards, each from -1 to 1.
    void fly(const glm::vec3& way, float seconds);

    /// The player's own character, which looks where the camera does. With any other, the camera looks where that does.
    void set_player(std::optional<std::uint32_t> entity) { player_ = entity; }
    /// Where the eyes of the character are that it looks over the shoulder of. Nothing for any other view.
    std::optional<glm::dvec3> head() const { return is_free_ ? std::nullopt : head_; }

    /// Keeps up with what it follows.
    void update(const View& view, float seconds);
    Lens lens(const glm::ivec2& size) const { return {.eye = eye_, .forward = forward(), .size = size}; }

private:
    glm::vec3 forward() const;
    void look(const glm::dvec3& from, const glm::dvec3& to);
    void survey(const View& view);
    void look_over_shoulder(const View& view, const Body& body, const CharacterView& character, float seconds);

    bool is_free_ = true;
    std::optional<std::uint32_t> followed_;
    glm::dvec3 eye_{0, 5, -15};
    /// Anticlockwise from +Z seen from above, and upwards.
    float yaw_ = 0;
    float pitch_ = 0;
    float flying_speed_ = 12;

    /// Which way the followed entity has lately been facing. Nothing, to snap to it.
    std::optional<float> heading_;
    /// The yaw that the player has added to that.
    float swing_ = 0;
    /// From the entity. Nothing, to choose it by the entity's size.
    std::optional<float> distance_;
    /// An orbit that was asked for looks at the entity's middle, and goes through walls.
    bool is_exact_ = false;
    std::optional<std::uint32_t> player_;
    std::optional<glm::dvec3> head_;
    /// Of the head above the feet, which follows a change of posture smoothly.
    std::optional<float> head_height_;
};

}  // namespace crumple::viewer
