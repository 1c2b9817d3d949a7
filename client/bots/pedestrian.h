#pragma once

#include <optional>
#include <random>

#include "client/bots/driver.h"
#include "client/bots/pathfinder.h"

namespace crumple::client {

/// Plays a character. It runs errands, to a place or to a vehicle that it then drives or rides in for a while. All the
/// time it aims at whoever is nearest, and presses buttons. A goal comes before any errand of its own.
class Pedestrian {
public:
    explicit Pedestrian(std::uint32_t seed) : random_(seed) {}

    Input play(double seconds, std::uint32_t seat, const View& view, const std::optional<Goal>& goal, Driver& driver);

private:
    struct Errand {
        Place goal{};
        /// The chassis, if the goal is a vehicle.
        std::optional<std::uint32_t> vehicle;
        double until = 0;
        bool sprints = false;
    };

    /// A few times a second: all but the aim and the driving, which change in every frame.
    void think(double seconds, const View& view, const Body& own);
    void look_around(const View& view, const Body& own);
    void choose_errand(double seconds, const View& view, const Body& own);
    void run_errand(double seconds, const View& view, const Body& own);
    void ride(double seconds, const Body& own);
    bool one_in(unsigned count) { return random_() % count == 0; }
    float between(float low, float high) { return low + (high - low) * static_cast<float>(random_() % 1024) / 1024; }

    std::mt19937 random_;
    Pathfinder pathfinder_;
    double next_thought_ = 0;
    Input plan_;
    Errand errand_;
    std::optional<Goal> goal_;
    /// Its capsule, and that of whom it aims at.
    std::optional<std::uint32_t> own_;
    std::optional<std::uint32_t> target_;
    bool is_down_ = false;
    std::optional<double> ride_until_;
    /// Where it last was seen to have got somewhere, and when.
    Place progress_{};
    double progress_at_ = 0;
    float heading_ = 0;
};

}  // namespace crumple::client
