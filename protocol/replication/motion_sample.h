#pragma once

#include <optional>
#include <vector>

#include "sim/core/settings.h"
#include "sim/dynamics/body_def.h"

namespace crumple::protocol {

/// Thousands of years at any tick rate. A peer that names a later tick is refused, so that sums of ticks cannot
/// overflow.
inline constexpr sim::Tick kMaxTick = sim::Tick{1} << 46;

/// How a body is taken to move until the next sample of it.
enum class Gait : std::uint8_t {
    kResting,
    kCoasting,
    kFalling,
    /// It slows steadily to a stop, as under friction.
    kSliding,
    /// It is awake, and goes nowhere worth telling.
    kLingering,
};

constexpr bool has_velocity(Gait gait) { return gait != Gait::kResting && gait != Gait::kLingering; }

/// Wheels are only for show, so they are coarse.
struct WheelSample {
    static constexpr double kSteerStep = 1.0 / 64;  ///< rad
    static constexpr double kSpinStep = 2;          ///< rad/s
    static constexpr double kDropStep = 1.0 / 64;   ///< m

    std::int16_t steer = 0;
    std::int16_t spin = 0;
    std::int16_t drop = 0;
    bool contact = false;

    bool operator==(const WheelSample&) const = default;
};

struct AimSample {
    /// A turn has 2 to the power of this many steps.
    static constexpr int kStepBits = 12;
    static constexpr double kStep = 6.283185307179586 / (1 << kStepBits);  ///< rad

    std::int16_t yaw = 0;
    std::int16_t pitch = 0;

    /// The fewest steps, either way, that turn as far as these.
    static constexpr std::int16_t wrapped(std::int64_t steps) {
        constexpr std::int64_t kHalfTurn = 1 << (kStepBits - 1);
        return static_cast<std::int16_t>(((steps + kHalfTurn) & (2 * kHalfTurn - 1)) - kHalfTurn);
    }

    bool operator==(const AimSample&) const = default;
};

/// A body's motion at one tick.
struct MotionSample {
    static constexpr int kMaxLevel = 12;
    static constexpr std::size_t kMaxWheels = 64;

    sim::BodyId body = sim::BodyId::kNone;
    Gait gait = Gait::kResting;
    /// Positions go in steps of 2^level / 1024 m, and rotations in steps of 2^level / 2048 rad.
    std::uint8_t position_level = 0;
    std::uint8_t rotation_level = 0;
    sim::Tick tick = 0;
    sim::Pose pose;
    sim::Velocity velocity{};
    sim::AngularVelocity spin{};
    std::vector<WheelSample> wheels;
    std::optional<AimSample> aim;

    bool operator==(const MotionSample&) const = default;
};

/// What both ends of a motion stream must agree on.
class MotionRules {
public:
    /// Seconds, with 16 fraction bits.
    using Elapsed = std::int64_t;

    /// Throws InputError for a tick rate out of range.
    explicit MotionRules(const sim::WorldSettings& settings);

    int tick_rate() const { return tick_rate_; }
    /// Frames go out at every tick that is a multiple of this: about 30 a second.
    int frame_interval() const { return std::max(1, tick_rate_ / 30); }

    /// Held within 2 s either way, beyond which a guess is worthless.
    Elapsed elapsed(sim::Tick ticks) const;
    sim::Pose pose_after(const MotionSample& sample, Elapsed time) const;
    sim::Velocity velocity_after(const MotionSample& sample, Elapsed time) const;
    sim::AngularVelocity spin_after(const MotionSample& sample, Elapsed time) const;
    /// Of a sample that slides. It is above 0.
    static Elapsed time_to_stop(const MotionSample& sample);

private:
    sim::Vec3<sim::Acceleration> gravity_;
    int tick_rate_;
};

}  // namespace crumple::protocol
