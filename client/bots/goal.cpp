#include "client/bots/goal.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace crumple::client {

std::optional<Goal> goal_in(const std::map<std::string, std::string>& own_data) {
    constexpr double kFurthest = 1e6;
    constexpr unsigned kButtons = 16;
    const auto found = own_data.find("goal");
    if (found == own_data.end()) return std::nullopt;
    std::istringstream words(found->second);
    words.imbue(std::locale::classic());
    Goal goal;
    if (!(words >> goal.place[0] >> goal.place[1] >> goal.place[2]) ||
        std::ranges::any_of(goal.place, [](double metres) { return std::abs(metres) > kFurthest; }))
        return std::nullopt;
    if (unsigned button = 0; words >> button && button < kButtons)
        goal.buttons = static_cast<std::uint16_t>(1U << button);
    return goal;
}

}  // namespace crumple::client
