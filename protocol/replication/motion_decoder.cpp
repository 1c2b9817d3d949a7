#include "protocol/replication/motion_decoder.h"

#include <algorithm>

#include "crumple/error.h"

namespace crumple::protocol {

MotionFrame MotionDecoder::decode(ByteView bytes) {
    RangeCoder range_coder(bytes);
    const auto newest_number = static_cast<std::uint64_t>(newest_tick_ / rules_.frame_interval());
    const auto frames_on = static_cast<std::int16_t>(range_coder.bits(kFrameNumberBits, 0) - newest_number);
    MotionFrame frame{.tick = newest_tick_ + sim::Tick{frames_on} * rules_.frame_interval()};
    if (frame.tick < keyframe_tick_) {
        frame.is_stale = true;
        return frame;
    }
    newest_tick_ = frame.tick;

    const auto model_age = static_cast<sim::Tick>(range_coder.bits(kModelAgeBits, 0));
    SampleCoder coder(range_coder, start_models(frame.tick / rules_.frame_interval(), model_age), rules_, frame.tick);
    const SampleCoder::FindBaseline find = std::bind_front(&MotionDecoder::use_baseline, this);
    for (std::size_t left = coder.count(0); left > 0; --left) {
        const MotionSample& sample = frame.samples.emplace_back(coder.sample({}, std::nullopt, find));
        std::vector<MotionSample>& history = history_[slot_of(sample.body)];
        history.push_back(sample);
        if (history.size() > kFramesRemembered + 1) {
            history.erase(history.begin() + 1);
        }
    }
    return frame;
}

SampleModels& MotionDecoder::start_models(sim::Tick frame, sim::Tick age) {
    // A sender never goes back to older models.
    const sim::Tick oldest = frame - (age > 0 ? age : 1 << kModelAgeBits);
    models_.erase(models_.begin(), models_.lower_bound(oldest));
    models_.erase(models_.lower_bound(frame), models_.end());
    if (age > 0 && !models_.contains(oldest)) {
        throw InputError("a motion frame builds on one that never came");
    }
    return (age > 0 ? models_.try_emplace(frame, models_.at(oldest)) : models_.try_emplace(frame)).first->second;
}

const MotionSample& MotionDecoder::use_baseline(std::uint32_t slot, sim::Tick tick) {
    std::vector<MotionSample>& history = history_[slot];
    const auto baseline = std::ranges::find(history, tick, &MotionSample::tick);
    if (baseline == history.end()) {
        throw InputError("a motion frame builds on one that never came");
    }
    // Frames are read in order and a sender never goes back to an older baseline.
    return *history.erase(history.begin(), baseline);
}

}  // namespace crumple::protocol
