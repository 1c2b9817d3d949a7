#pragma once

#include <functional>
#include <optional>

#include "protocol/codec/range_coder.h"
#include "protocol/replication/motion_sample.h"
#include "protocol/replication/quaternion.h"

namespace crumple::protocol {

/// A frame starts with this many low bits of its tick over the frame interval.
inline constexpr int kFrameNumberBits = 16;
/// Then this many for how many frames back its models are from, or 0 for fresh ones.
inline constexpr int kModelAgeBits = 6;
/// A sender builds on no frame that has had more than this many after it, which bounds both ends' memory.
inline constexpr std::size_t kFramesRemembered = 64;

/// What a stream has learnt of its samples. Each frame starts from the models as an acknowledged frame left them.
struct SampleModels {
    static constexpr std::size_t kGaits = 5;
    /// One model for each size that the numbers just before had: a body that surprises in one does so in the next.
    /// The vertical axis has its own.
    using VectorModel = std::array<std::array<NumberModel, 8>, 2>;

    SampleModels();

    NumberModel count{4};
    NumberModel slot_gap{2};
    FlagModel has_baseline{512, 2};
    NumberModel age{1};
    NumberModel generation{0};
    /// For each gait before, whether it is each of the gaits in turn.
    std::array<std::array<FlagModel, kGaits - 1>, kGaits> gait;
    std::array<FlagModel, 2> same_levels;
    std::array<NumberModel, 2> level{NumberModel(1), NumberModel(1)};
    /// Position, rotation, velocity and spin: for a body that comes to rest, a vehicle, one that falls, and any other.
    std::array<std::array<VectorModel, 4>, 4> vectors;
    FlagModel wheels_appeared{4032, 4};
    FlagModel wheels_changed;
    NumberModel wheel_count{0};
    std::array<NumberModel, 6> wheel_fields;
    FlagModel contact_changed{3840, 4};
    /// For a body that had none, and for one that had.
    std::array<FlagModel, 2> aim_changed{FlagModel{4032, 4}, FlagModel{}};
    FlagModel has_aim{256, 2};
    std::array<NumberModel, 2> aim_angles{NumberModel(4), NumberModel(2)};
};

/// The format of the rest of a motion frame, in both directions: a count, then samples in order of slot.
///
/// A sample is coded as its difference from where a baseline would have carried the body.
class SampleCoder {
public:
    /// Finds the sample of this slot and tick that the receiver has, or throws InputError.
    using FindBaseline = std::function<const MotionSample&(std::uint32_t slot, sim::Tick tick)>;

    SampleCoder(RangeCoder& coder, SampleModels& models, const MotionRules& rules, sim::Tick tick);

    std::size_t count(std::size_t samples);
    /// Returns the sample as the receiver gets it. A decoder passes a default sample and no tick.
    MotionSample sample(const MotionSample& exact, std::optional<sim::Tick> baseline_tick, const FindBaseline& find);

private:
    using VectorModel = SampleModels::VectorModel;

    void code_manner(MotionSample& coded, const MotionSample& exact);
    void code_motion(MotionSample& coded, const MotionSample& exact, const MotionSample& baseline);
    /// Codes a difference in steps of 2^shift, and returns it so rounded.
    Turn code_vector(VectorModel& model, const Turn& difference, int shift);
    void code_aim(std::optional<AimSample>& coded, const std::optional<AimSample>& exact);
    void code_wheels(std::vector<WheelSample>& coded, const std::vector<WheelSample>& exact);

    RangeCoder& coder_;
    const MotionRules& rules_;
    sim::Tick tick_;
    SampleModels& models_;
    std::int64_t next_slot_ = 0;
    std::int64_t last_age_ = 4;
    std::uint64_t recent_size_ = 0;
    /// Stands in for a missing baseline: neighbouring slots are often pieces of one break.
    MotionSample previous_;
};

}  // namespace crumple::protocol
