#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace crumple::client {

/// Where a game's rules send a bot.
struct Goal {
    std::array<double, 3> place{};
    /// What it presses there.
    std::uint16_t buttons = 0;

    bool operator==(const Goal&) const = default;
};

/// From a player's own data, whose `goal` is "X Y Z" or "X Y Z BUTTON". Any other text is the game's own affair.
std::optional<Goal> goal_in(const std::map<std::string, std::string>& own_data);

}  // namespace crumple::client
