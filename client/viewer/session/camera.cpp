#include "client/viewer/session/camera.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "client/viewer/render/placement.h"

namespace crumple::viewer {
namespace {

constexpr float kHalfTurn = std::numbers::pi_v<float>;
constexpr float kSteepest = 1.55F;
constexpr float kChasePitch = -0.2F;
/// The chase catches up with a turn by a factor of e in this time.
constexpr float kLagSeconds = 0.25F;
constexpr float kZoomStep = 1.15F;
/// Kept between the eye and a wall behind it.
constexpr float kClearance = 0.4F;
/// From a character's head to the eye: back, to the right and up. From a vehicle it stands further off, over the roof.
constexpr glm::vec3 kOverShoulder{2.6F, 0.6F, 0.15F};
constexpr glm::vec3 kOverRoof{5.5F, 0, 1.3F};
constexpr float kShoulderPitch = -0.1F;
constexpr float kStoopSeconds = 0.12F;

float yaw_of(const glm::vec3& direction) { return std::atan2(direction.x, direction.z); }

bool is_vehicle(const View& view, const Body& body) {
    const Entity* entity = view.find_entity(body.entity);
    return entity != nullptr && entity->kind == Entity::Kind::kVehicle;
}

const CharacterView* character_of(const View& view, std::uint32_t entity) {
    const std::span<const CharacterView> characters = view.characters();
    const auto found = std::ranges::find(characters, entity, &CharacterView::entity);
    return found == characters.end() ? nullptr : &*found;
}

/// As far toward `until` as is clear of what stands still. Rubble and passers-by would make the picture jump.
glm::dvec3 short_of_walls(const View& view, const glm::dvec3& from, const glm::dvec3& until,
                          std::vector<std::uint32_t> ignore) {
    constexpr std::size_t kMostIgnored = 8;
    constexpr double kMargin = 0.25;
    const double reach = distance(from, until);
    if (reach <= 0) return from;
    const glm::dvec3 way = (until - from) / reach;
    while (ignore.size() < kMostIgnored) {
        const auto hit =
            view.cast_ray({.from = to_array(from), .to = to_array(until + way * kMargin), .ignore = ignore});
        if (!hit) break;
        if (view.find_body(hit->body)->is_static) return from + way * std::max(hit->distance - kMargin, 0.0);
        ignore.push_back(hit->entity);
    }
    return until;
}

}  // namespace

void Camera::place(const CameraSetting& setting, const View& view, std::optional<std::uint32_t> subject) {
    using Kind = CameraSetting::Kind;
    survey(view);
    followed_ = subject;
    is_free_ = true;
    if (setting.kind == Kind::kPlaced) {
        look(to_glm(setting.eye), to_glm(setting.target));
    } else if (subject && setting.kind != Kind::kOverview) {
        follow(*subject);
    }
    if (setting.kind == Kind::kOrbit && subject) {
        const glm::vec3 orbit(to_glm(setting.orbit));
        swing_ = kHalfTurn + glm::radians(orbit.x);
        pitch_ = std::clamp(-glm::radians(orbit.y), -kSteepest, kSteepest);
        distance_ = orbit.z;
        is_exact_ = true;
    }
}

void Camera::follow(std::uint32_t entity) {
    followed_ = entity;
    is_free_ = is_exact_ = false;
    heading_.reset();
    distance_.reset();
    head_height_.reset();
    swing_ = 0;
    pitch_ = kChasePitch;
}

void Camera::set_free() { is_free_ = true; }

void Camera::toggle() {
    if (is_free_ && followed_) {
        follow(*followed_);
    } else {
        set_free();
    }
}

void Camera::turn(const glm::vec2& by) {
    (is_free_ ? yaw_ : swing_) -= by.x;
    pitch_ = std::clamp(pitch_ + by.y, -kSteepest, kSteepest);
}

void Camera::zoom(float steps) {
    const float factor = std::pow(kZoomStep, steps);
    if (is_free_) {
        flying_speed_ = std::clamp(flying_speed_ * factor, 0.5F, 500.0F);
    } else if (distance_) {
        distance_ = std::clamp(*distance_ / factor, 0.5F, 1000.0F);
    }
}

void Camera::fly(const glm::vec3& way, float seconds) {
    if (!is_free_) return;
    const glm::vec3 right = normalize(cross(forward(), kUp));
    eye_ += (right * way.x + kUp * way.y + forward() * way.z) * (flying_speed_ * seconds);
}

void Camera::update(const View& view, float seconds) {
    const Body* body = is_free_ ? nullptr : body_of(view, *followed_);
    head_.reset();
    if (body == nullptr) return;
    if (const CharacterView* character = is_exact_ ? nullptr : character_of(view, body->entity))
        return look_over_shoulder(view, *body, *character, seconds);
    // Only a vehicle has a front worth staying behind, and not while that points at the sky.
    const glm::vec3 front = to_rotation(body->rotation) * kAhead;
    if (!heading_) {
        heading_ = yaw_of(front);
    } else if (is_vehicle(view, *body)) {
        const float lag = std::remainder(yaw_of(front) - *heading_, 2 * kHalfTurn);
        *heading_ += lag * (1 - front.y * front.y) * (1 - std::exp(-seconds / kLagSeconds));
    }
    yaw_ = *heading_ + swing_;

    const auto [low, high] = box_of(view, *body);
    if (!distance_) distance_ = 2.2F + 1.05F * glm::distance(low, high);
    const glm::dvec3 position = to_glm(body->position);
    const glm::vec3 middle = transformed(transform_of(*body, position), (low + high) / 2.0F);
    const float lift = is_exact_ ? 0 : 0.6F * (high.y - low.y);
    const Ray backwards{position + glm::dvec3(middle + kUp * lift), -forward()};
    const auto wall = cast_ray(view, backwards, *distance_ + kClearance, [&](const Drawable& drawable) {
        if (is_exact_ || drawable.entity == body->entity) return false;
        const Entity* entity = view.find_entity(drawable.entity);
        const Body* other = view.find_body(drawable.body);
        return entity != nullptr && entity->kind == Entity::Kind::kBody && other != nullptr && other->is_static;
    });
    eye_ = backwards.at(wall ? std::max(wall->distance - kClearance, 0.0F) : *distance_);
}

void Camera::look_over_shoulder(const View& view, const Body& body, const CharacterView& character, float seconds) {
    if (!heading_) {
        heading_ = body.aim ? (*body.aim)[0] : yaw_of(to_rotation(body.rotation) * kAhead);
        pitch_ = kShoulderPitch;
    }
    if (body.aim && body.entity != player_) {
        heading_ = (*body.aim)[0];
        pitch_ = std::clamp((*body.aim)[1], -kSteepest, kSteepest);
    }
    yaw_ = *heading_ + swing_;

    // By its skeleton at rest, since the bob of a run would shake the picture.
    float height = 0;
    for (const BonePose& bone : character.bones) height = std::max(height, bone.rest[1]);
    height *= character.down || character.posture == Posture::kProne ? 0.35F
              : character.posture == Posture::kCrouch                ? 0.62F
                                                                     : 1;
    head_height_ = std::lerp(height, head_height_.value_or(height), std::exp(-seconds / kStoopSeconds));
    head_ = to_glm(body.position) + glm::dvec3(kUp * *head_height_);

    const glm::vec3 stand = character.vehicle ? kOverRoof : kOverShoulder;
    if (!distance_) distance_ = kOverShoulder.x;
    const glm::vec3 right = normalize(cross(forward(), kUp));
    const std::vector<std::uint32_t> own{body.entity};
    const glm::dvec3 shoulder = short_of_walls(view, *head_, *head_ + glm::dvec3(right * stand.y + kUp * stand.z), own);
    eye_ = short_of_walls(view, shoulder, shoulder - glm::dvec3(forward() * (*distance_ * stand.x / kOverShoulder.x)),
                          own);
}

glm::vec3 Camera::forward() const {
    return {std::sin(yaw_) * std::cos(pitch_), std::sin(pitch_), std::cos(yaw_) * std::cos(pitch_)};
}

void Camera::look(const glm::dvec3& from, const glm::dvec3& to) {
    const glm::vec3 direction(to - from);
    eye_ = from;
    yaw_ = yaw_of(direction);
    pitch_ = std::clamp(std::atan2(direction.y, std::hypot(direction.x, direction.z)), -kSteepest, kSteepest);
}

void Camera::survey(const View& view) {
    // Ground and levels may reach far beyond what happens on them, so they count only if there is nothing else.
    for (const bool with_scenery : {false, true}) {
        glm::vec3 low(std::numeric_limits<float>::max());
        glm::vec3 high = -low;
        for (const Drawable& drawable : view.drawables()) {
            const RenderMesh* mesh = view.find_mesh(drawable.mesh);
            const Entity* entity = view.find_entity(drawable.entity);
            const Body* body = view.find_body(drawable.body);
            if (mesh == nullptr || entity == nullptr || body == nullptr || !body->part.empty()) continue;
            if (body->is_static && entity->kind != Entity::Kind::kBreakable && !with_scenery) continue;
            const glm::vec4 ball = ball_of(*mesh, transform_of(drawable, glm::dvec3(0)));
            low = min(low, glm::vec3(ball) - ball.w);
            high = max(high, glm::vec3(ball) + ball.w);
        }
        if (low.x > high.x) continue;
        const glm::dvec3 middle((low + high) / 2.0F);
        look(middle + glm::dvec3(0.3, 0.38, 0.62) * (2.0 + glm::distance(low, high)), middle);
        return;
    }
}

}  // namespace crumple::viewer
