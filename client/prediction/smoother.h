#pragma once

#include <array>

#include "sim/math/pose.h"

namespace crumple::client {

/// Hides the jumps of a pose: what is shown keeps its place, and is then drawn to the new path by a damped spring.
class Smoother {
public:
    /// The path has jumped. `rate` is the spring's, in radians a second: it is nearly done after 5 / rate seconds.
    void absorb(const sim::Pose& from, const sim::Pose& until, double rate);
    void advance(double seconds);
    /// For a glide back to the server's picture, which is earlier and so has a falling body higher. With that offset it
    /// would land below the ground. This keeps it no lower than both the path and where the glide began.
    void keep_above(const sim::WorldPoint& start, const sim::WorldPoint& path, const std::array<double, 3>& up);
    sim::Pose applied_to(sim::Pose pose) const;

    /// In metres.
    double distance() const;
    bool is_done() const;

private:
    /// Three of position, then three of a protocol::Turn over 2^30.
    std::array<double, 6> offset_{};
    std::array<double, 6> speed_{};
    double rate_ = 0;
};

}  // namespace crumple::client
