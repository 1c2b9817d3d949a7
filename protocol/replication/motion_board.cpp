#include "protocol/replication/motion_board.h"

#include <numbers>

#include "protocol/replication/real_numbers.h"

namespace crumple::protocol {
namespace {

/// Below this share of gravity's pull, whatever else acts on a body is not worth predicting.
constexpr double kFreeFallTolerance = 0.25;

/// From mass alone, as if it were a cube of masonry, so that no kind of body needs a case of its own.
double reach_of(const sim::BodyRecord& record) {
    constexpr double kLargest = 4;
    if (record.motion != sim::Motion::kDynamic) {
        return kLargest;
    }
    return std::clamp(0.8 * std::cbrt(real(record.mass) / 1500), 0.15, kLargest);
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
        hits_.clear();
    }
    for (const sim::Event& event : world.events()) {
        hits_.add(event);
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
}

MotionBoard::Entry& MotionBoard::entry_of(sim::BodyId body) {
    if (slot_of(body) >= entries_.size()) {
        entries_.resize(slot_of(body) + 1);
    }
    return entries_[slot_of(body)];
}

void MotionBoard::describe(const sim::BodyRecord& record) {
    Entry& entry = entry_of(record.id);
    entry.exact.body = record.id;
    entry.reach = reach_of(record);
    entry.is_static = record.motion == sim::Motion::kStatic;
}

void MotionBoard::read_motion(const sim::World& world, sim::BodyId body) {
    Entry& entry = entry_of(body);
    MotionSample& exact = entry.exact;
    const sim::BodyMotion motion = world.motion(body);

    exact.gait = Gait::kFalling;
    const sim::Velocity if_falling = rules_.velocity_after(exact, rules_.elapsed(1));
    if (motion.asleep || entry.is_static) {
        exact.gait = Gait::kResting;
    } else if (real_length(motion.velocity - if_falling) >=
               kFreeFallTolerance * real_length(if_falling - exact.velocity)) {
        exact.gait = Gait::kCoasting;
    }
    exact.tick = tick_;
    exact.pose = motion.pose;
    exact.velocity = motion.velocity;
    exact.spin = motion.angular_velocity;
    read_wheels(entry, motion.wheels, rules_.tick_rate());
    changed_slots_.push_back(slot_of(body));
}

}  // namespace crumple::protocol
