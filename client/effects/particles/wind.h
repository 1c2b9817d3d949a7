#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "client/effects/particles/lanes.h"
#include "crumple/cloth.h"

namespace crumple::client {

/// The air's velocity around one effect: a steady wind, slow gusts, and eddies that the wind carries along.
class Wind {
public:
    /// Neighbouring effects with different phases do not move in step.
    explicit Wind(double phase) : seconds_(phase), blown_(phase) {}

    void advance(float seconds, const ClothWeather& weather) {
        constexpr float kFastest = 200;
        const Float4 steady = limited(to_float4(weather.wind), kFastest);
        const float speed = length(steady);
        const float gusts = weather.gusts > 0 ? std::min(weather.gusts, 1.0F) : 0;
        seconds_ += seconds;
        blown_ += static_cast<double>(speed * seconds);

        // Frequencies with no common period, in turns a second.
        const auto swell = [this](double rate) {
            return static_cast<float>(std::sin(2 * std::numbers::pi * rate * seconds_));
        };
        mean_ = steady * (1 + gusts * (0.6F * swell(0.17) + 0.4F * swell(0.43)));
        direction_ = speed > 0 ? steady / speed : Float4{};
        eddy_ = gusts * (cross(steady, Float4{0, 1, 0, 0}) + Float4{0, 0.3F * speed * swell(0.29), 0, 0});
        eddy_phase_ = static_cast<float>(std::fmod(blown_ / kEddyMetres, 1));
    }

    /// With the gusts, but not the eddies.
    Float4 mean() const { return mean_; }

    /// The places are relative to the effect.
    Triple at(const Triple& places) const {
        // The slant makes ripples run diagonally, as they do on a flag.
        const Float4 metres = dots(places, Triple::all(direction_)) - 0.5F * places.y;
        return Triple::all(mean_) + Triple::all(eddy_) * wave(metres * (1 / kEddyMetres) - eddy_phase_);
    }

private:
    static constexpr float kEddyMetres = 1.7F;

    /// Close to a sine of this many turns, and much cheaper.
    static Float4 wave(Float4 turns) {
        // Adding this leaves a float no room for a fraction.
        constexpr float kRounder = 3 << 22;
        const Float4 centred = lowest(splat(1), highest(splat(-1), 2 * (turns - ((turns + kRounder) - kRounder))));
        return 4 * centred * (1 - highest(centred, -centred));
    }

    double seconds_;
    /// Metres of air that have gone by.
    double blown_;
    Float4 mean_ = {};
    Float4 direction_ = {};
    Float4 eddy_ = {};
    float eddy_phase_ = 0;
};

}  // namespace crumple::client
