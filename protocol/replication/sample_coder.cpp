#include "protocol/replication/sample_coder.h"

#include <bit>

#include "crumple/error.h"

namespace crumple::protocol {
namespace {

constexpr std::int64_t kSlots = std::int64_t{1} << sim::kBodySlotBits;
constexpr std::int64_t kGenerations = std::int64_t{1} << (32 - sim::kBodySlotBits);
/// The steps at level 0, as shifts of the raw values: 1/1024 m and 1/2048 rad, and sixteen of each in a second.
constexpr int kPositionShift = 14;
constexpr int kVelocityShift = 14;
constexpr int kTurnShift = 17;
constexpr int kSpinShift = 13;
/// Twice the size of the world, so that no honest difference or position is cut by it.
constexpr std::int64_t kMaxRaw = std::int64_t{1} << 43;

std::int64_t checked(std::int64_t value, std::int64_t low, std::int64_t high) {
    if (value < low || value > high) {
        throw InputError("a motion frame holds a number out of range");
    }
    return value;
}

template <class T>
Turn difference(const sim::Vec3<T>& from, const sim::Vec3<T>& to) {
    const auto along = [&](int axis) { return std::int64_t{to[axis].raw} - from[axis].raw; };
    return {along(0), along(1), along(2)};
}

template <class T>
sim::Vec3<T> moved(sim::Vec3<T> from, const Turn& by) {
    for (int axis = 0; axis < 3; ++axis) {
        from[axis] = T::from_raw(std::clamp(from[axis].raw + by[axis], -kMaxRaw, kMaxRaw));
    }
    return from;
}

/// A steady acceleration that leaves a body `miss` from its expected place has changed its rate by 2 miss / time, and
/// a sudden one by anything more than miss / time. `scale` turns the one's raw units into the other's, per Elapsed.
Turn implied_change(const Turn& miss, std::int64_t scale, MotionRules::Elapsed time) {
    const auto along = [&](int axis) { return time > 0 ? miss[axis] * scale / time * 7 / 4 : 0; };
    return {along(0), along(1), along(2)};
}

std::size_t kind_for_models(const MotionSample& sample) {
    if (sample.gait == Gait::kResting) {
        return 0;
    }
    if (!sample.wheels.empty()) {
        return 1;
    }
    return sample.gait == Gait::kFalling ? 2 : 3;
}

}  // namespace

SampleModels::SampleModels() {
    VectorModel vector;
    for (std::size_t size = 0; size < vector[0].size(); ++size) {
        vector[0][size] = vector[1][size] = NumberModel(std::max(0, static_cast<int>(size) - 1));
    }
    vectors.fill({vector, vector, vector, vector});
    wheel_fields.fill(NumberModel(0));
}

SampleCoder::SampleCoder(RangeCoder& coder, SampleModels& models, const MotionRules& rules, sim::Tick tick)
    : coder_(coder), rules_(rules), tick_(tick), models_(models) {}

std::size_t SampleCoder::count(std::size_t samples) {
    return static_cast<std::size_t>(
        checked(coder_.number(models_.count, static_cast<std::int64_t>(samples)), 0, kSlots));
}

MotionSample SampleCoder::sample(const MotionSample& exact, std::optional<sim::Tick> baseline_tick,
                                 const FindBaseline& find) {
    const std::int64_t gap = coder_.number(models_.slot_gap, slot_of(exact.body) - next_slot_);
    const auto slot = static_cast<std::uint32_t>(next_slot_ + checked(gap, 0, kSlots - 1 - next_slot_));
    next_slot_ = slot + 1;

    const MotionSample* baseline = &previous_;
    MotionSample coded;
    if (coder_.flag(models_.has_baseline, baseline_tick.has_value())) {
        const std::int64_t age = (tick_ - baseline_tick.value_or(tick_)) / rules_.frame_interval();
        const std::int64_t coded_age =
            last_age_ + checked(coder_.number(models_.age, age - last_age_), -kMaxTick, kMaxTick);
        // Most baselines are one round trip old. One that slept for long says nothing about the next.
        last_age_ = std::clamp<std::int64_t>(coded_age, 0, last_age_ + 2);
        baseline = &find(slot, tick_ - coded_age * rules_.frame_interval());
        coded = *baseline;
    } else {
        const std::int64_t generation =
            coder_.number(models_.generation, static_cast<std::int64_t>(exact.body) / kSlots);
        coded = previous_;
        coded.body = static_cast<sim::BodyId>(checked(generation, 0, kGenerations - 1) * kSlots + slot);
    }
    coded.tick = tick_;
    code_manner(coded, exact);
    code_motion(coded, exact, *baseline);
    code_wheels(coded.wheels, exact.wheels);
    code_aim(coded.aim, exact.aim);
    previous_ = coded;
    return coded;
}

void SampleCoder::code_manner(MotionSample& coded, const MotionSample& exact) {
    const bool was_resting = coded.gait == Gait::kResting;
    auto& is_gait = models_.gait[static_cast<std::size_t>(coded.gait)];
    std::size_t gait = 0;
    while (gait < is_gait.size() && !coder_.flag(is_gait[gait], exact.gait == static_cast<Gait>(gait))) {
        ++gait;
    }
    coded.gait = static_cast<Gait>(gait);
    if (coded.gait == Gait::kResting) {
        coded.position_level = coded.rotation_level = 0;
        return;
    }
    const bool same = exact.position_level == coded.position_level && exact.rotation_level == coded.rotation_level;
    if (coder_.flag(models_.same_levels[was_resting ? 1 : 0], same)) {
        return;
    }
    std::int64_t change = 0;
    for (const auto level : {&MotionSample::position_level, &MotionSample::rotation_level}) {
        // The second mostly changes as the first did.
        NumberModel& model = models_.level[level == &MotionSample::position_level ? 0 : 1];
        change += checked(coder_.number(model, exact.*level - coded.*level - change), -kSlots, kSlots);
        coded.*level +=
            static_cast<std::uint8_t>(checked(change, -(coded.*level), MotionSample::kMaxLevel - coded.*level));
    }
}

void SampleCoder::code_motion(MotionSample& coded, const MotionSample& exact, const MotionSample& baseline) {
    const MotionRules::Elapsed time = &baseline == &previous_ ? 0 : rules_.elapsed(tick_ - baseline.tick);
    const sim::Pose expected = rules_.pose_after(baseline, time);
    auto& [position_model, rotation_model, velocity_model, spin_model] = models_.vectors[kind_for_models(coded)];

    const Turn shift = code_vector(position_model, difference(expected.position, exact.pose.position),
                                   kPositionShift + coded.position_level);
    const Turn turn = code_vector(rotation_model, turn_between(expected.rotation, exact.pose.rotation),
                                  kTurnShift + coded.rotation_level);
    coded.pose = {moved(expected.position, shift), turned(expected.rotation, turn)};
    if (!has_velocity(coded.gait)) {
        coded.velocity = {};
        coded.spin = {};
        return;
    }
    const sim::Velocity velocity = moved(rules_.velocity_after(baseline, time), implied_change(shift, 1 << 12, time));
    coded.velocity = moved(velocity, code_vector(velocity_model, difference(velocity, exact.velocity),
                                                 kVelocityShift + coded.position_level));
    const sim::AngularVelocity spin = moved(rules_.spin_after(baseline, time), implied_change(turn, 1 << 8, time));
    coded.spin = moved(spin, code_vector(spin_model, difference(spin, exact.spin), kSpinShift + coded.rotation_level));
}

Turn SampleCoder::code_vector(VectorModel& model, const Turn& difference, int shift) {
    const std::int64_t limit = kMaxRaw >> shift;
    Turn rounded{};
    for (int axis = 0; axis < 3; ++axis) {
        const auto size_class = static_cast<std::size_t>(std::bit_width(recent_size_ / 4));
        NumberModel& sized = model[axis % 2][std::min(size_class, model[0].size() - 1)];
        const std::int64_t steps =
            checked(coder_.number(sized, sim::shift_round(difference[axis], shift)), -limit, limit);
        // Eight times a running mean of the magnitudes.
        recent_size_ = recent_size_ * 5 / 8 + 3 * std::min<std::uint64_t>(sim::magnitude(steps), 1024);
        rounded[axis] = steps * (std::int64_t{1} << shift);
    }
    return rounded;
}

void SampleCoder::code_aim(std::optional<AimSample>& coded, const std::optional<AimSample>& exact) {
    if (!coder_.flag(models_.aim_changed[coded ? 1 : 0], exact != coded)) {
        return;
    }
    if (!coder_.flag(models_.has_aim, exact.has_value())) {
        return coded.reset();
    }
    const auto code = [this](NumberModel& model, std::int16_t known, std::int16_t wanted) {
        return AimSample::wrapped(known +
                                  checked(coder_.number(model, AimSample::wrapped(wanted - known)), -kSlots, kSlots));
    };
    const AimSample known = coded.value_or(AimSample{});
    const AimSample wanted = exact.value_or(AimSample{});
    coded = {code(models_.aim_angles[0], known.yaw, wanted.yaw),
             code(models_.aim_angles[1], known.pitch, wanted.pitch)};
}

void SampleCoder::code_wheels(std::vector<WheelSample>& coded, const std::vector<WheelSample>& exact) {
    if (!coder_.flag(coded.empty() ? models_.wheels_appeared : models_.wheels_changed, exact != coded)) {
        return;
    }
    const std::int64_t old_count = std::ssize(coded);
    const std::int64_t added = coder_.number(models_.wheel_count, std::ssize(exact) - old_count);
    const std::int64_t room = std::int64_t{MotionSample::kMaxWheels} - old_count;
    coded.resize(static_cast<std::size_t>(old_count + checked(added, -old_count, room)));

    static constexpr std::array kFields = {&WheelSample::steer, &WheelSample::spin, &WheelSample::drop};
    std::array<std::int64_t, kFields.size()> left_change{};
    for (std::size_t i = 0; i < coded.size(); ++i) {
        const WheelSample wanted = i < exact.size() ? exact[i] : WheelSample{};
        for (std::size_t f = 0; f < kFields.size(); ++f) {
            // A right wheel mostly does what the left one did.
            const std::int64_t guess = i % 2 == 1 ? left_change[f] : 0;
            const std::int64_t change = wanted.*kFields[f] - coded[i].*kFields[f];
            left_change[f] =
                guess + checked(coder_.number(models_.wheel_fields[2 * f + i % 2], change - guess), -kMaxRaw, kMaxRaw);
            coded[i].*kFields[f] = static_cast<std::int16_t>(coded[i].*kFields[f] + left_change[f]);
        }
        coded[i].contact ^= coder_.flag(models_.contact_changed, wanted.contact != coded[i].contact);
    }
}

}  // namespace crumple::protocol
