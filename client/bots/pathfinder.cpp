#include "client/bots/pathfinder.h"

#include <cmath>
#include <numbers>

namespace crumple::client {
namespace {

constexpr float kFeelerLength = 1.8F;
/// Just over a step, and a little wider than a body.
constexpr float kFeelerHeight = 0.45F;
constexpr float kFeelerSpread = 0.35F;
constexpr float kSafeDrop = 2.5F;
constexpr int kWaysRound = 12;

bool is_walkable(const View& view, const Place& feet, float yaw, std::span<const std::uint32_t> ignore) {
    const glm::vec3 ahead = glm::vec3(std::sin(yaw), 0, std::cos(yaw)) * kFeelerLength;
    const glm::vec3 aside = glm::vec3(std::cos(yaw), 0, -std::sin(yaw)) * kFeelerSpread;
    const Place knee = moved(feet, kUp * kFeelerHeight);
    for (const float side : {0.0F, -1.0F, 1.0F}) {
        const auto hit = view.cast_ray({.from = knee, .to = moved(knee, ahead + aside * side), .ignore = ignore});
        // A gentle face is a slope to walk up.
        if (hit) return hit->normal[1] > 0.72F;
    }
    const Place beyond = moved(knee, ahead);
    return view.cast_ray({.from = beyond, .to = moved(beyond, kUp * -(kFeelerHeight + kSafeDrop))}).has_value();
}

}  // namespace

std::optional<float> Pathfinder::steer(const View& view, const Place& feet, float wanted,
                                       std::span<const std::uint32_t> ignore) {
    constexpr float kTurn = 2 * std::numbers::pi_v<float>;
    constexpr float kStep = kTurn / kWaysRound;
    // It turns back toward its goal a little at a time, so that it follows a wall out of a dead end.
    const float off_course = detour_ ? std::fmod(std::fmod((*detour_ - wanted) * side_, kTurn) + kTurn, kTurn) : 0;
    const bool is_on_course = off_course <= 2 * kStep || off_course > kTurn - kStep;
    const float first = is_on_course ? wanted : *detour_ - side_ * 2 * kStep;
    for (int way = 0; way < kWaysRound; ++way) {
        const float yaw = first + side_ * kStep * static_cast<float>(way);
        if (!is_walkable(view, feet, yaw, ignore)) continue;
        detour_ = is_on_course && way == 0 ? std::nullopt : std::optional(yaw);
        return yaw;
    }
    return std::nullopt;
}

}  // namespace crumple::client
