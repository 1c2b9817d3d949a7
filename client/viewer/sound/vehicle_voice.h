#pragma once

#include "client/viewer/sound/signals.h"

namespace crumple::viewer {

/// What there is to hear of a vehicle at one moment.
struct VehicleSound {
    std::uint32_t entity = 0;
    std::array<double, 3> position{};
    /// 0 for an engine that has stopped.
    float rpm = 0;
    /// From 0, coasting, to 1.
    float load = 0;
    /// In m/s: how fast its tyres roll over the ground, and slide on it.
    float rolling = 0;
    float sliding = 0;
    bool is_on_loose_ground = false;
    /// Doppler's factor for every pitch.
    float shift = 1;
};

/// A four-stroke engine of four cylinders, and tyres.
class VehicleVoice {
public:
    explicit VehicleVoice(const VehicleSound& sound);

    /// It glides there.
    void set(const VehicleSound& sound) { target_ = sound; }
    const VehicleSound& sound() const { return target_; }
    void render(Block& block);

private:
    struct Levels {
        float engine = 0;
        float roll = 0;
        float squeal = 0;
        float scrape = 0;
    };

    void add_engine(Block& block, float from, float to);
    void add_tyres(Block& block, const Levels& from, const Levels& to);

    VehicleSound target_;
    float rpm_;
    float load_;
    float shift_;
    Levels levels_;
    /// Of the engine's two turns, from 0 to 1.
    float phase_ = 0;
    WhiteNoise noise_;
    BandFilter exhaust_;
    BandFilter roll_;
    BandFilter scrape_;
    std::array<BandFilter, 2> squeal_;
};

}  // namespace crumple::viewer
