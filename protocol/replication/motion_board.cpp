#include "protocol/replication/motion_board.h"

#include <algorithm>
#include <numbers>

#include "protocol/replication/quaternion.h"
#include "protocol/replication/real_numbers.h"

namespace crumple::protocol {
namespace {

/// Below this share of gravity's pull, whatever else acts on a body is not worth predicting.
constexpr double kFreeFallTolerance = 0.25;
/// In m/s^2, and metres.
constexpr double kLeastBraking = 1;
constexpr double kSteadyTravel = 0.04;
constexpr double kLeastReach = 0.15;

/// From mass alone, as if it were a cube of masonry, so that no kind of body needs a case of its own.
double reach_of(const sim::BodyRecord& record) {
    constexpr double kLargest = 4;
    if (record.character) {
        return 1;
    }
    if (record.motion != sim::Motion::kDynamic) {
        return kLargest;
    }
    return std::clamp(0.8 * std::cbrt(real(record.mass) / 1500), kLeastReach, kLargest);
}

std::int16_t steps(double value, double step) {
    return static_cast<std::int16_t>(std::lround(std::clamp(value / step, -32767.0, 32767.0)));
}

void read_wheels(MotionBoard::Entry& entry, const std::vector<sim::WheelPose>& wheels, int tick_rate) {
    const std::size_t count = std::min(wheels.size(), MotionSample::kMaxWheels);
    entry.exact.wheels.resize(count);
    entry.wheel_rolls.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
        const sim::WheelPose& wheel = wheels[i];
        const double rolled = std::remainder(real(wheel.roll - entry.wheel_rolls[i]), 2 * std::numbers::pi);
        entry.exact.wheels[i] = {steps(real(wheel.steer), WheelSample::kSteerStep),
                                 steps(rolled * tick_rate, WheelSample::kSpinStep),
                                 steps(real(wheel.drop), WheelSample::kDropStep), wheel.contact};
        entry.wheel_rolls[i] = wheel.roll;
    }
    if (count > 0) {
        constexpr double kVehicleReach = 2;
        entry.reach = std::max(entry.reach, kVehicleReach);
    }
}

/// The entry still has the motion of the tick before.
void choose_gait(MotionBoard::Entry& entry, const sim::BodyMotion& motion, const MotionRules& rules) {
    MotionSample& last = entry.exact;
    last.gait = Gait::kFalling;
    const sim::Velocity if_falling = rules.velocity_after(last, rules.elapsed(1));
    const double speed = real_length(motion.velocity) + kLeastReach * real_length(motion.angular_velocity);
    const double slowing = real_length(last.velocity) + kLeastReach * real_length(last.spin) - speed;
    entry.steady_ticks =
        slowing * rules.tick_rate() < kLeastBraking ? std::min(entry.steady_ticks + 1, rules.tick_rate()) : 0;
    // Rubble often keeps its speed for a moment, so the slower a body is, the longer it must do so to be believed.
    const bool keeps_going = entry.steady_ticks >= 3 && speed * entry.steady_ticks / rules.tick_rate() > kSteadyTravel;

    if (motion.asleep || entry.is_static) {
        last.gait = Gait::kResting;
    } else if (real_length(motion.velocity - if_falling) >=
               kFreeFallTolerance * real_length(if_falling - last.velocity)) {
        last.gait = keeps_going || entry.is_walker || !motion.wheels.empty() ? Gait::kCoasting : Gait::kSliding;
    }
}

}  // namespace

MotionBoard::MotionBoard(const sim::World& world) : rules_(world.settings()), tick_(world.tick()) {
    for (const auto& [body, record] : world.structure().bodies()) {
        describe(record);
        read_motion(world, body);
    }
}

void MotionBoard::observe(const sim::World& world) {
    if (is_frame_tick()) {
        changed_slots_.clear();
        renewed_slots_.clear();
    }
    tick_ = world.tick();
    const sim::StructureDelta& changes = world.structure_changes();
    for (const sim::BodyId body : changes.removed_bodies) {
        if (Entry& entry = entry_of(body); entry.exact.body == body) {
            entry = {};
        }
    }
    for (const sim::BodyRecord& record : changes.bodies) {
        if (world.structure().bodies().contains(record.id)) {
            describe(record);
            read_motion(world, record.id);
        }
    }
    for (const sim::BodyId body : world.moved_bodies()) {
        if (const Entry& entry = entry_of(body); entry.exact.body == body && entry.exact.tick != tick_) {
            read_motion(world, body);
        }
    }
    if (is_frame_tick()) {
        std::ranges::sort(changed_slots_);
        changed_slots_.erase(std::unique(changed_slots_.begin(), changed_slots_.end()), changed_slots_.end());
    }
}

MotionBoard::Entry& MotionBoard::entry_of(sim::BodyId body) {
    if (slot_of(body) >= entries_.size()) {
        entries_.resize(slot_of(body) + 1);
        odometers_.resize(entries_.size());
    }
    return entries_[slot_of(body)];
}

void MotionBoard::describe(const sim::BodyRecord& record) {
    Entry& entry = entry_of(record.id);
    entry.exact.body = record.id;
    renewed_slots_.push_back(slot_of(record.id));
    entry.reach = reach_of(record);
    entry.is_static = record.motion == sim::Motion::kStatic;
    entry.is_rubble = record.pieces && record.motion == sim::Motion::kDynamic;
    entry.is_walker = record.character && !record.character->down && record.character->vehicle == sim::EntityId::kNone;
}

void MotionBoard::read_motion(const sim::World& world, sim::BodyId body) {
    Entry& entry = entry_of(body);
    MotionSample& exact = entry.exact;
    const sim::BodyMotion motion = world.motion(body);

    choose_gait(entry, motion, rules_);
    odometers_[slot_of(body)] += std::max(real_length(motion.pose.position - exact.pose.position),
                                          angle_between(exact.pose.rotation, motion.pose.rotation) * entry.reach);
    exact.tick = tick_;
    exact.pose = motion.pose;
    exact.velocity = motion.velocity;
    exact.spin = motion.angular_velocity;
    const auto aim_steps = [](sim::Angle angle) { return AimSample::wrapped(steps(real(angle), AimSample::kStep)); };
    exact.aim =
        motion.aim ? std::optional(AimSample{aim_steps(motion.aim->yaw), aim_steps(motion.aim->pitch)}) : std::nullopt;
    read_wheels(entry, motion.wheels, rules_.tick_rate());
    changed_slots_.push_back(slot_of(body));
}

}  // namespace crumple::protocol
