#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "client/effects/soft_bodies/lanes.h"
#include "crumple/cloth.h"

namespace crumple::client {

/// The air's velocity around one effect: a steady wind, slow gusts, and eddies that the wind carries along.
class Wind {
public:
    /// Neighbouring effects with different phases do not move in step.
    explicit Wind(double phase) : seconds_(phase), blown_(phase) {}

    void advance(float seconds, const ClothWeather& weather) {
        constexpr float kFastest = 200;
        const glm::vec3 steady = limited(to_glm(weather.wind), kFastest);
        const float speed = length(steady);
        const float gusts = weather.gusts > 0 ? std::min(weather.gusts, 1.0F) : 0;
        seconds_ += seconds;
        blown_ += static_cast<double>(speed * seconds);

        // Frequencies with no common period, in turns a second.
        const auto swell = [this](double rate) {
            return static_cast<float>(std::sin(2 * std::numbers::pi * rate * seconds_));
        };
        mean_ = steady * (1 + gusts * (0.6F * swell(0.17) + 0.4F * swell(0.43)));
        direction_ = speed > 0 ? steady / speed : glm::vec3{};
        eddy_ = gusts * (cross(steady, kUp) + kUp * (0.3F * speed * swell(0.29)));
        eddy_phase_ = static_cast<float>(std::fmod(blown_ / kEddyMetres, 1));
    }

    /// With the gusts, but not the eddies.
    glm::vec3 mean() const { return mean_; }

    /// The places are relative to the effect.
    LaneVector at(const LaneVector& places) const {
        // The slant makes ripples run diagonally, as they do on a flag.
        const Lanes metres = dots(places, LaneVector::all(direction_)) - 0.5F * places.y;
        return LaneVector::all(mean_) + LaneVector::all(eddy_) * wave(metres * (1 / kEddyMetres) - eddy_phase_);
    }

private:
    static constexpr float kEddyMetres = 1.7F;

    /// Close to a sine of this many turns, and much cheaper.
    static Lanes wave(Lanes turns) {
        // Adding this leaves a float no room for a fraction.
        constexpr float kRounder = 3 << 22;
        const Lanes centred = lowest(splat(1), highest(splat(-1), 2 * (turns - ((turns + kRounder) - kRounder))));
        return 4 * centred * (1 - highest(centred, -centred));
    }

    double seconds_;
    /// Metres of air that have gone by.
    double blown_;
    glm::vec3 mean_ = {};
    glm::vec3 direction_ = {};
    glm::vec3 eddy_ = {};
    float eddy_phase_ = 0;
};

}  // namespace crumple::client
