// What every voice is built from.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace crumple::viewer {

inline constexpr int kSampleRate = 48'000;
inline constexpr float kSampleSeconds = 1.0F / kSampleRate;
/// Sound is made this many samples at a time. Levels and pitches are worked out once for each block, and glide.
inline constexpr std::size_t kBlockSamples = 64;
inline constexpr float kBlockSeconds = kBlockSamples * kSampleSeconds;
/// In m/s.
inline constexpr float kSpeedOfSound = 343;
/// In radians.
inline constexpr float kCycle = 2 * std::numbers::pi_v<float>;

using Block = std::array<float, kBlockSamples>;

/// Of a block's change, how much has happened by this sample.
inline float share_of_block(std::size_t sample) { return static_cast<float>(sample + 1) / kBlockSamples; }

/// Moves a value on by a block, towards its target, which it nears by a factor of e in `seconds`.
inline float glide(float value, float target, float seconds) {
    const float next = value + (target - value) * kBlockSeconds / seconds;
    // Otherwise it would fade into denormal numbers, which are slow.
    return std::abs(next - target) < 1e-6F ? target : next;
}

class WhiteNoise {
public:
    /// The generator's first numbers for neighbouring seeds would be alike.
    explicit WhiteNoise(std::uint32_t seed) : random_(seed * 2'654'435'761U) {}

    /// From 0 to 1.
    float share() { return static_cast<float>(random_()) / static_cast<float>(std::minstd_rand::modulus); }
    /// From -1 to 1.
    float next() { return 2 * share() - 1; }

private:
    std::minstd_rand random_;
};

/// A state-variable filter, in Simper's trapezoidal form, which stays stable while its pitch moves. White noise comes
/// out about as strong as it went in, whatever the band.
class BandFilter {
public:
    void tune(float hertz, float sharpness) {
        slope_ = std::tan(kCycle / 2 * std::min(hertz, 16'000.0F) * kSampleSeconds);
        feedback_ = 1 / (1 + slope_ * (slope_ + 1 / sharpness));
        // The band's peak gain is `sharpness`, and it passes a share slope / sharpness of white noise's power.
        gain_ = 1 / std::sqrt(slope_ * sharpness);
    }

    float pass(float input) {
        const float band = feedback_ * (band_ + slope_ * (input - low_));
        low_ += 2 * slope_ * band;
        band_ = 2 * band - band_;
        return band * gain_;
    }

private:
    float slope_ = 0;
    float feedback_ = 0;
    float gain_ = 0;
    float band_ = 0;
    float low_ = 0;
};

}  // namespace crumple::viewer
