#pragma once

#include <optional>
#include <random>
#include <span>

#include "client/bots/goal.h"
#include "crumple/client_types.h"

namespace crumple::client {

/// Drives a vehicle to its goal, or else into other vehicles and into whatever breaks, and backs out when it is stuck.
/// It sees only what any game's client does.
class Driver {
public:
    struct Sight {
        /// Any steady clock.
        double seconds = 0;
        std::uint32_t seat = 0;
        std::span<const Entity> entities;
        std::span<const Body> bodies;
        std::optional<Goal> goal;
    };

    explicit Driver(std::uint32_t seed) : random_(seed) {}

    Input drive(const Sight& sight);

private:
    /// In radians to its right.
    double turn_wanted(const Sight& sight, const Body& own);
    const Body* current_target(const Sight& sight, const Body& own);
    bool is_stuck(double seconds, double speed);

    std::minstd_rand random_;
    std::optional<std::uint32_t> target_;
    double target_until_ = 0;
    std::optional<double> last_moving_;
    double reverse_until_ = 0;
};

}  // namespace crumple::client
