#include "client/viewer/sound/one_shot.h"

namespace crumple::viewer {
namespace {

constexpr float kSilentRing = 1e-7F;

float envelope_of(const Patch::Band& band, float age) {
    return band.level * (1 - std::exp(-age / band.attack)) * std::exp(-age / band.decay);
}

}  // namespace

Patch Patch::scaled(float gain, float pitch) const {
    Patch patch = *this;
    for (Mode& mode : patch.modes) {
        // A larger thing rings for longer.
        mode = {mode.hertz * pitch, mode.decay / std::sqrt(pitch), mode.level * gain};
    }
    for (Band& band : patch.bands) {
        band.hertz *= pitch;
        band.level *= gain;
    }
    return patch;
}

OneShot::OneShot(const Patch& patch, std::uint32_t seed) : patch_(patch), noise_(seed) {
    constexpr float kHighestHertz = 16'000;
    constexpr float kDetuning = 0.06F;
    for (std::size_t i = 0; i < rings_.size(); ++i) {
        Patch::Mode& mode = patch_.modes[i];
        if (mode.hertz > kHighestHertz) mode.level = 0;
        // No two things ring alike.
        const float angle = kCycle * mode.hertz * (1 + kDetuning * noise_.next()) * kSampleSeconds;
        const float kept = std::exp(-kSampleSeconds / mode.decay);
        // Either way first, or many strikes together would push the loudspeaker to one side.
        rings_[i] = {std::copysign(mode.level, noise_.next()), 0, kept * std::cos(angle), kept * std::sin(angle)};
    }
    if (patch_.rattle.per_second > 0) next_strike_ = 1 / patch_.rattle.per_second;
}

// Each strike lands in a new place, and so wakes each mode by its own amount.
void OneShot::strike(float strength) {
    for (std::size_t i = 0; i < rings_.size(); ++i) {
        rings_[i].x += strength * patch_.modes[i].level * std::lerp(noise_.next(), 1.0F, patch_.rattle.evenness);
    }
}

void OneShot::rattle() {
    const Patch::Rattle& rattle = patch_.rattle;
    if (rattle.per_second == 0 || age_ < next_strike_) return;
    const float left = std::exp(-age_ / rattle.decay);
    strike(rattle.strength * left);
    // Strikes grow further apart as they grow weaker.
    next_strike_ =
        age_ + std::lerp(2 * noise_.share(), 1.0F, rattle.evenness) / (rattle.per_second * (0.3F + 0.7F * left));
}

void OneShot::render(Block& block) {
    constexpr float kSharpness = 0.8F;
    block.fill(0);
    rattle();
    for (Ring& ring : rings_) {
        if (std::abs(ring.x) + std::abs(ring.y) < kSilentRing) continue;
        for (float& sample : block) {
            const float x = ring.x * ring.turn_x - ring.y * ring.turn_y;
            ring.y = ring.x * ring.turn_y + ring.y * ring.turn_x;
            ring.x = x;
            sample += ring.y;
        }
    }
    for (std::size_t i = 0; i < filters_.size(); ++i) {
        const Patch::Band& band = patch_.bands[i];
        const float from = envelope_of(band, age_);
        const float to = envelope_of(band, age_ + kBlockSeconds);
        if (to < kSilentRing) continue;
        filters_[i].tune(band.hertz * std::lerp(band.droop, 1.0F, std::exp(-age_ / band.decay)), kSharpness);
        for (std::size_t k = 0; k < kBlockSamples; ++k) {
            block[k] += filters_[i].pass(noise_.next()) * (from + (to - from) * share_of_block(k));
        }
    }
    age_ += kBlockSeconds;
}

float OneShot::level() const {
    const float rattling = patch_.rattle.strength * std::exp(-age_ / patch_.rattle.decay);
    float level = 0;
    for (std::size_t i = 0; i < rings_.size(); ++i) {
        level += std::max(std::abs(rings_[i].x) + std::abs(rings_[i].y), rattling * patch_.modes[i].level);
    }
    for (const Patch::Band& band : patch_.bands) level += band.level * std::exp(-age_ / band.decay);
    return level;
}

}  // namespace crumple::viewer
