// What the viewer is told when it starts. `crumple` checks the options with this same code, and passes them on.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace crumple::viewer {

enum class Overlay : std::uint8_t { kShapes, kLattices, kBonds, kSleep, kContacts, kStress };
inline constexpr std::array kOverlayNames = {"shapes", "lattices", "bonds", "sleep", "contacts", "stress"};

struct Overlays {
    bool has(Overlay overlay) const { return shown.test(static_cast<std::size_t>(overlay)); }

    std::bitset<kOverlayNames.size()> shown;
};

struct CameraSetting {
    enum class Kind : std::uint8_t { kAutomatic, kChase, kOverview, kOrbit, kPlaced };

    Kind kind = Kind::kAutomatic;
    /// For kOrbit: degrees round from the followed entity's front towards its left, degrees above it, and metres.
    std::array<double, 3> orbit{};
    /// For kPlaced.
    std::array<double, 3> eye{};
    std::array<double, 3> target{};
};

enum class Quality : std::uint8_t { kAutomatic, kLow, kHigh };

struct ViewSettings {
    /// Takes "NAME=VALUE", where NAME is an option without its dashes, or one of the first five members.
    /// Throws InputError, saying what it expects.
    void set(std::string_view assignment);
    /// From the first picture to the last.
    std::int64_t ticks_of_frames() const { return (frames.value_or(1) - 1) * every; }

    /// From 0 to 1.
    float loudness() const { return is_muted ? 0 : static_cast<float>(volume) / 100; }

    std::string title;
    /// Empty for a live session.
    std::string log;
    /// The folder for a server's assets. Empty keeps none.
    std::string cache;
    bool admin = false;
    /// Whether `crumple` hosts the scene, and can reload it.
    bool local = false;

    std::string screenshot;
    std::optional<std::int64_t> tick;
    /// How many pictures to take, and how many ticks apart.
    std::optional<std::int64_t> frames;
    std::int64_t every = 1;
    /// Words that a replay's events must have, to be marked and listed.
    std::string find;
    CameraSetting camera;
    std::string follow;
    Overlays overlays;
    bool panels = false;
    std::array<int, 2> size{1280, 720};
    Quality quality = Quality::kAutomatic;
    /// The file for the sound that goes with the pictures.
    std::string sound;
    /// In percent.
    int volume = 100;
    bool is_muted = false;
};

struct ViewOption {
    /// Such as "--tick N".
    std::string_view usage;
    std::string_view help;
};

/// Those that a user can give.
std::span<const ViewOption> view_options();

}  // namespace crumple::viewer
