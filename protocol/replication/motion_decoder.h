#pragma once

#include <map>
#include <unordered_map>

#include "protocol/bytes.h"
#include "protocol/replication/sample_coder.h"

namespace crumple::protocol {

struct MotionFrame {
    sim::Tick tick = 0;
    /// It is from before the keyframe, and was not read.
    bool is_stale = false;
    std::vector<MotionSample> samples;
};

/// Reads what a MotionEncoder wrote, starting with its keyframe.
class MotionDecoder {
public:
    MotionDecoder(const MotionRules& rules, sim::Tick keyframe_tick)
        : rules_(rules), keyframe_tick_(keyframe_tick), newest_tick_(keyframe_tick) {}

    /// Throws InputError.
    MotionFrame decode(ByteView bytes);

private:
    SampleModels& start_models(sim::Tick frame, sim::Tick age);
    const MotionSample& use_baseline(std::uint32_t slot, sim::Tick tick);

    MotionRules rules_;
    sim::Tick keyframe_tick_;
    sim::Tick newest_tick_;
    /// For each slot, the last baseline that was used, then the recent samples that may become the next.
    std::unordered_map<std::uint32_t, std::vector<MotionSample>> history_;
    /// As each recent frame left them, by its number.
    std::map<sim::Tick, SampleModels> models_;
};

}  // namespace crumple::protocol
