#include "client/viewer/sound/vehicle_voice.h"

#include <utility>

namespace crumple::viewer {

VehicleVoice::VehicleVoice(const VehicleSound& sound)
    : target_(sound), rpm_(sound.rpm), load_(sound.load), shift_(sound.shift), noise_(sound.entity + 1) {}

void VehicleVoice::render(Block& block) {
    constexpr float kGlideSeconds = 0.04F;
    // A tyre grips up to this much slip, and is at its loudest this much beyond.
    constexpr float kSilentSlip = 1.5F;
    constexpr float kLoudSlip = 6;
    if (target_.rpm > 0) rpm_ = glide(rpm_, target_.rpm, kGlideSeconds);
    load_ = glide(load_, target_.load, 3 * kGlideSeconds);
    shift_ = glide(shift_, target_.shift, 2 * kGlideSeconds);

    const bool is_loose = target_.is_on_loose_ground;
    const float skid = std::clamp((target_.sliding - kSilentSlip) / kLoudSlip, 0.0F, 1.0F);
    const float engine = target_.rpm > 0 ? (0.05F + 0.09F * load_) * (0.6F + rpm_ / 6'000) : 0;
    const float roll = (is_loose ? 0.1F : 0.05F) * std::min(target_.rolling / 25, 2.0F);
    const Levels from =
        std::exchange(levels_, {glide(levels_.engine, engine, kGlideSeconds), glide(levels_.roll, roll, kGlideSeconds),
                                glide(levels_.squeal, is_loose ? 0 : 0.22F * skid, kGlideSeconds),
                                glide(levels_.scrape, is_loose ? 0.22F * skid : 0, kGlideSeconds)});
    block.fill(0);
    if (levels_.engine > 0) add_engine(block, from.engine, levels_.engine);
    if (levels_.roll + levels_.squeal + levels_.scrape > 0) add_tyres(block, from, levels_);
}

// The exhaust fires four times in two turns. Its pulses are summed from their harmonics, which cannot alias, and load
// makes them sharper. Cylinders are never quite alike, which gives a beat at the rate of the whole cycle.
void VehicleVoice::add_engine(Block& block, float from, float to) {
    constexpr std::size_t kHarmonics = 14;
    std::array<float, kHarmonics> weights{};
    for (std::size_t i = 0; i < kHarmonics; ++i) weights[i] = std::pow(static_cast<float>(i + 1), 0.6F * load_ - 1.45F);
    const float step = rpm_ * shift_ / 120 * kSampleSeconds;
    exhaust_.tune((350 + rpm_ / 7) * shift_, 1.5F);
    for (std::size_t k = 0; k < kBlockSamples; ++k) {
        phase_ += step;
        phase_ -= std::floor(phase_);
        const float cosine = std::cos(4 * kCycle * phase_);
        // sin((n + 1) a) = 2 cos(a) sin(n a) - sin((n - 1) a).
        float sine = std::sin(4 * kCycle * phase_);
        float before = 0;
        float pulses = 0;
        for (const float weight : weights) {
            pulses += weight * sine;
            before = std::exchange(sine, 2 * cosine * sine - before);
        }
        const float beat = 1 + 0.3F * std::sin(kCycle * phase_) + 0.2F * std::sin(2 * kCycle * phase_);
        const float gas = exhaust_.pass(noise_.next()) * (1 + cosine) * (0.08F + 0.2F * load_);
        block[k] += (pulses * beat + gas) * (from + (to - from) * share_of_block(k));
    }
}

// On a road the tread sticks and slips at its own pitch. Loose ground only sprays.
void VehicleVoice::add_tyres(Block& block, const Levels& from, const Levels& to) {
    constexpr float kSquealSharpness = 45;
    const float squeal_hertz = (850 + 1'000 * to.squeal) * shift_;
    roll_.tune(420 * shift_, 0.8F);
    scrape_.tune(1'500 * shift_, 0.6F);
    squeal_[0].tune(squeal_hertz, kSquealSharpness);
    squeal_[1].tune(2 * squeal_hertz, kSquealSharpness);
    for (std::size_t k = 0; k < kBlockSamples; ++k) {
        const auto level = [&](float Levels::* part) {
            return from.*part + (to.*part - from.*part) * share_of_block(k);
        };
        const float white = noise_.next();
        block[k] += roll_.pass(white) * level(&Levels::roll) + scrape_.pass(white) * level(&Levels::scrape) +
                    (squeal_[0].pass(white) + 0.35F * squeal_[1].pass(white)) * level(&Levels::squeal);
    }
}

}  // namespace crumple::viewer
