#pragma once

#include <span>
#include <vector>

#include "client/viewer/render/lens.h"
#include "client/viewer/sound/patches.h"
#include "client/viewer/sound/vehicle_voice.h"

namespace crumple::viewer {

/// What is new to hear in one frame.
struct SoundFrame {
    /// The ears are at its eye.
    Lens listener;
    std::vector<PlacedPatch> sounds;
    /// Any that is not among these falls silent.
    std::vector<VehicleSound> vehicles;
    /// All that came before is of another time or place.
    bool is_cut = false;
};

/// Places voices around a listener and sums them. Only the constructor allocates. One thread at a time may use it.
class Mixer {
public:
    /// Past these, the quietest gives way.
    static constexpr std::size_t kMaxOneShots = 32;
    static constexpr std::size_t kMaxVehicles = 8;
    /// No sample is further from 0.
    static constexpr float kCeiling = 0.9F;

    /// A volume is from 0 to 1.
    explicit Mixer(float volume = 1);

    void take(const SoundFrame& frame);
    void set_volume(float volume) { wanted_volume_ = volume; }
    /// Left and right in turn, at kSampleRate. How it is split into calls makes no difference.
    void render(std::span<float> samples);

    /// Those that are fading out count too, so this may be up to twice the limits.
    std::size_t voices() const { return one_shots_.size() + vehicles_.size(); }

private:
    using Stereo = std::array<Block, 2>;

    /// The way from a source to the ears.
    struct Path {
        std::array<double, 3> position{};
        /// How long the sound has yet to travel.
        float delay = 0;
        std::array<float, 2> gains{};
        /// The state of the filter that stands for the air.
        float muffled = 0;
        bool is_ending = false;

        bool has_ended() const { return is_ending && gains[0] + gains[1] == 0; }
    };
    template <class Source>
    struct Voice {
        Source source;
        Path path;
    };

    float distance_to(const std::array<double, 3>& position) const;
    std::array<float, 2> gains_at(const std::array<double, 3>& position) const;
    float loudness_of(const Voice<OneShot>& voice) const;
    void start(const PlacedPatch& sound);
    void follow(std::span<const VehicleSound> vehicles);
    void carry(const Block& block, Path& path, Stereo& mix) const;
    Stereo mix_voices();
    void make_block();

    Lens listener_;
    std::vector<Voice<OneShot>> one_shots_;
    std::vector<Voice<VehicleVoice>> vehicles_;
    std::uint32_t last_seed_ = 0;
    float seconds_since_frame_ = 0;
    float volume_;
    float wanted_volume_;
    /// The limiter's gain, and the block that it has looked ahead to.
    float gain_ = 1;
    Stereo ahead_{};
    std::array<float, 2 * kBlockSamples> ready_{};
    std::size_t used_ = ready_.size();
};

}  // namespace crumple::viewer
