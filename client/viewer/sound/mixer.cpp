#include "client/viewer/sound/mixer.h"

#include <utility>

namespace crumple::viewer {
namespace {

/// Nearer than this, nothing gets louder. A patch's levels are at this distance.
constexpr float kNearestSource = 5;
constexpr float kInaudible = 1e-4F;

float falloff(float distance) { return kNearestSource / std::max(distance, kNearestSource); }

}  // namespace

Mixer::Mixer(float volume) : volume_(volume), wanted_volume_(volume) {
    one_shots_.reserve(2 * kMaxOneShots);
    vehicles_.reserve(2 * kMaxVehicles);
}

float Mixer::distance_to(const std::array<double, 3>& position) const {
    constexpr float kFurthest = 1e6F;
    const float distance = length(listener_.relative(position));
    return distance < kFurthest ? distance : kFurthest;
}

// The two ears' powers have the same sum from any side, and the further one still hears a little.
std::array<float, 2> Mixer::gains_at(const std::array<double, 3>& position) const {
    constexpr float kWidth = 0.8F;
    const float distance = distance_to(position);
    const float side = dot(listener_.relative(position), listener_.right()) / (distance + 1);
    const float angle = kCycle / 8 * (1 + (std::abs(side) <= 1 ? kWidth * side : 0));
    return {falloff(distance) * std::cos(angle), falloff(distance) * std::sin(angle)};
}

float Mixer::loudness_of(const Voice<OneShot>& voice) const {
    return voice.source.level() * falloff(distance_to(voice.path.position));
}

void Mixer::take(const SoundFrame& frame) {
    listener_ = frame.listener;
    seconds_since_frame_ = 0;
    if (frame.is_cut) {
        for (Voice<OneShot>& voice : one_shots_) voice.path.is_ending = true;
        follow({});
    }
    for (const PlacedPatch& sound : frame.sounds) start(sound);
    follow(frame.vehicles);
}

void Mixer::start(const PlacedPatch& sound) {
    // So that a blow that is seen close by is not late.
    constexpr float kUndelayedMetres = 15;
    const float delay = std::max(distance_to(sound.position) - kUndelayedMetres, 0.0F) / kSpeedOfSound;
    const Voice<OneShot> voice{{sound.patch, ++last_seed_}, {sound.position, delay, gains_at(sound.position)}};
    float least = loudness_of(voice);
    if (!(least > kInaudible)) return;
    Voice<OneShot>* quietest = nullptr;
    std::size_t playing = 0;
    for (Voice<OneShot>& other : one_shots_) {
        if (other.path.is_ending) continue;
        ++playing;
        if (const float loudness = loudness_of(other); loudness < least) {
            least = loudness;
            quietest = &other;
        }
    }
    if (playing >= kMaxOneShots) {
        if (quietest == nullptr) return;
        // One that has not been heard yet has nothing to fade.
        if (quietest->path.muffled == 0) {
            *quietest = voice;
            return;
        }
        quietest->path.is_ending = true;
    }
    if (one_shots_.size() < 2 * kMaxOneShots) one_shots_.push_back(voice);
}

void Mixer::follow(std::span<const VehicleSound> vehicles) {
    std::array<VehicleSound, kMaxVehicles> room{};
    const auto distance = [this](const VehicleSound& sound) { return distance_to(sound.position); };
    const std::span nearest(room.begin(), std::ranges::partial_sort_copy(vehicles, room, {}, distance, distance).out);
    for (Voice<VehicleVoice>& voice : vehicles_) {
        if (std::ranges::count(nearest, voice.source.sound().entity, &VehicleSound::entity) == 0)
            voice.path.is_ending = true;
    }
    for (const VehicleSound& sound : nearest) {
        const auto known = std::ranges::find_if(vehicles_, [&](const Voice<VehicleVoice>& voice) {
            return !voice.path.is_ending && voice.source.sound().entity == sound.entity;
        });
        if (known != vehicles_.end()) {
            known->source.set(sound);
            known->path.position = sound.position;
        } else if (vehicles_.size() < 2 * kMaxVehicles) {
            vehicles_.push_back({VehicleVoice(sound), {sound.position}});
        }
    }
}

void Mixer::carry(const Block& block, Path& path, Stereo& mix) const {
    constexpr float kGlideSeconds = 0.008F;
    // Air takes the high notes first.
    const float hertz = 20'000 / (1 + distance_to(path.position) / 30);
    const float passed = 1 - std::exp(-kCycle * hertz * kSampleSeconds);
    const std::array<float, 2> wanted = path.is_ending ? std::array<float, 2>{} : gains_at(path.position);
    const std::array<float, 2> from = path.gains;
    for (std::size_t ear = 0; ear < 2; ++ear) path.gains[ear] = glide(from[ear], wanted[ear], kGlideSeconds);
    for (std::size_t k = 0; k < kBlockSamples; ++k) {
        path.muffled += passed * (block[k] - path.muffled);
        for (std::size_t ear = 0; ear < 2; ++ear) {
            mix[ear][k] += path.muffled * (from[ear] + (path.gains[ear] - from[ear]) * share_of_block(k));
        }
    }
    if (std::abs(path.muffled) < 1e-20F) path.muffled = 0;
}

Mixer::Stereo Mixer::mix_voices() {
    // Engines do not drone on while the program is held up.
    constexpr float kLongestSilence = 1;
    seconds_since_frame_ += kBlockSeconds;
    if (seconds_since_frame_ > kLongestSilence) follow({});
    Stereo mix{};
    Block block;
    for (Voice<OneShot>& voice : one_shots_) {
        Path& path = voice.path;
        if (path.delay > 0) {
            path.delay -= kBlockSeconds;
            if (path.is_ending) path.gains = {};
            continue;
        }
        if (loudness_of(voice) < kInaudible) path.is_ending = true;
        voice.source.render(block);
        carry(block, path, mix);
    }
    for (Voice<VehicleVoice>& voice : vehicles_) {
        voice.source.render(block);
        carry(block, voice.path, mix);
    }
    const auto has_ended = [](const auto& voice) { return voice.path.has_ended(); };
    std::erase_if(one_shots_, has_ended);
    std::erase_if(vehicles_, has_ended);
    return mix;
}

// The limiter looks a block ahead. Its gain runs in a line through each block, between two values that are both low
// enough for that block's peak, so nothing clips and nothing steps.
void Mixer::make_block() {
    constexpr float kRecoverySeconds = 0.4F;
    constexpr float kVolumeSeconds = 0.01F;
    const Stereo now = std::exchange(ahead_, mix_voices());
    float peak = kCeiling;
    for (std::size_t ear = 0; ear < 2; ++ear) {
        for (std::size_t k = 0; k < kBlockSamples; ++k)
            peak = std::max({peak, std::abs(now[ear][k]), std::abs(ahead_[ear][k])});
    }
    // Loudness is heard as about the root of amplitude.
    const float from = gain_ * volume_ * volume_;
    gain_ = std::min(glide(gain_, 1, kRecoverySeconds), kCeiling / peak);
    volume_ = glide(volume_, wanted_volume_, kVolumeSeconds);
    const float to = gain_ * volume_ * volume_;
    for (std::size_t k = 0; k < kBlockSamples; ++k) {
        for (std::size_t ear = 0; ear < 2; ++ear)
            ready_[2 * k + ear] = now[ear][k] * (from + (to - from) * share_of_block(k));
    }
}

void Mixer::render(std::span<float> samples) {
    for (float& sample : samples) {
        if (used_ == ready_.size()) {
            make_block();
            used_ = 0;
        }
        sample = ready_[used_++];
    }
}

}  // namespace crumple::viewer
