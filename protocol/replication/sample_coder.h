#pragma once

#include <functional>
#include <optional>

#include "protocol/codec/range_coder.h"
#include "protocol/replication/motion_sample.h"
#include "protocol/replication/quaternion.h"

namespace crumple::protocol {

/// A frame starts with this many low bits of its tick over the frame interval.
inline constexpr int kFrameNumberBits = 16;
/// A sender builds on no frame that has had more than this many after it, which bounds both ends' memory.
inline constexpr std::size_t kFramesRemembered = 64;

/// The format of the rest of a motion frame, in both directions: a count, then samples in order of slot.
///
/// A sample is coded as its difference from where a baseline would have carried the body. Each frame starts from the
/// same models, so it decodes whichever others were lost.
class SampleCoder {
public:
    /// Finds the sample of this slot and tick that the receiver has, or throws InputError.
    using FindBaseline = std::function<const MotionSample&(std::uint32_t slot, sim::Tick tick)>;

    SampleCoder(RangeCoder& coder, const MotionRules& rules, sim::Tick tick);

    std::size_t count(std::size_t samples);
    /// Returns the sample as the receiver gets it. A decoder passes a default sample and no tick.
    MotionSample sample(const MotionSample& exact, std::optional<sim::Tick> baseline_tick, const FindBaseline& find);

private:
    /// One model for each size that the numbers just before had: a body that surprises in one does so in the next.
    using VectorModel = std::array<NumberModel, 10>;
    struct Models {
        Models();

        NumberModel count{4};
        NumberModel slot_gap{2};
        FlagModel has_baseline{512, 2};
        NumberModel age{1};
        NumberModel generation{0};
        FlagModel resting{3584, 2};
        std::array<FlagModel, 3> falling;
        FlagModel same_levels{512, 2};
        NumberModel level{1};
        std::array<VectorModel, 4> vectors;
        FlagModel wheels_appeared{4032, 4};
        FlagModel wheels_changed;
        NumberModel wheel_count{0};
        std::array<NumberModel, 3> wheel_fields;
        FlagModel contact_changed{3840, 4};
    };

    void code_manner(MotionSample& coded, const MotionSample& exact);
    void code_motion(MotionSample& coded, const MotionSample& exact, const MotionSample& baseline);
    /// Codes a difference in steps of 2^shift, and returns it so rounded.
    Turn code_vector(VectorModel& model, const Turn& difference, int shift);
    void code_wheels(std::vector<WheelSample>& coded, const std::vector<WheelSample>& exact);

    RangeCoder& coder_;
    const MotionRules& rules_;
    sim::Tick tick_;
    Models models_;
    std::int64_t next_slot_ = 0;
    std::int64_t last_age_ = 4;
    std::uint64_t recent_size_ = 0;
    /// Stands in for a missing baseline: neighbouring slots are often pieces of one break.
    MotionSample previous_;
};

}  // namespace crumple::protocol
