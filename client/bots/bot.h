#pragma once

#include <cstdint>

#include "client/bots/driver.h"
#include "client/bots/pedestrian.h"

namespace crumple::client {

/// Plays whatever seat it has, from what any game's client can see. Without a goal it amuses itself.
class Bot {
public:
    explicit Bot(std::uint32_t seed) : driver_(seed), pedestrian_(seed) {}

    /// `seconds` is any steady clock.
    Input play(double seconds, std::uint32_t seat, const View& view,
               const std::map<std::string, std::string>& own_data) {
        const std::optional<Goal> goal = goal_in(own_data);
        const Entity* entity = view.find_entity(seat);
        if (entity != nullptr && entity->kind == Entity::Kind::kCharacter)
            return pedestrian_.play(seconds, seat, view, goal, driver_);
        return driver_.drive({seconds, seat, view.entities(), view.bodies(), goal});
    }

private:
    Driver driver_;
    Pedestrian pedestrian_;
};

}  // namespace crumple::client
