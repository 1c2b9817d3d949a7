#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace crumple::sim {

/// What a clip is for. A character plays all but kExtra by itself, and those are a game's to play.
enum class Gait : std::uint8_t {
    kIdle,
    kWalk,
    kRun,
    kAirborne,
    kCrouch,
    kCrawl,
    kSit,
    kJump,
    kLand,
    kClimb,
    kSlide,
    kCarry,
    kRide,
    kExtra,
};
constexpr Gait last_value(Gait) { return Gait::kExtra; }

inline constexpr std::size_t kGaits = static_cast<std::size_t>(Gait::kExtra);
inline constexpr std::array<std::string_view, kGaits> kGaitNames{
    "idle", "walk", "run", "airborne", "crouch", "crawl", "sit", "jump", "land", "climb", "slide", "carry", "ride"};

/// Frames a second.
inline constexpr int kClipRate = 30;

}  // namespace crumple::sim
