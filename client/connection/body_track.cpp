#include "client/connection/body_track.h"

#include <numbers>

#include "client/math/from_fixed.h"
#include "protocol/replication/quaternion.h"

namespace crumple::client {
namespace {

using protocol::AimSample;
using protocol::MotionRules;
using protocol::WheelSample;

/// A game that has stopped calling `update` for a while needs no more than this.
constexpr std::size_t kMaxSamples = 64;

MotionRules::Elapsed elapsed(const MotionRules& rules, sim::Tick from, double until) {
    const double whole = std::floor(until);
    const auto fraction = std::llround((until - whole) * static_cast<double>(rules.elapsed(1)));
    return rules.elapsed(static_cast<sim::Tick>(whole) - from) + fraction;
}

/// Keeps sums of a server's numbers within what the simulation's arithmetic allows.
sim::Offset bounded(const sim::Offset& offset) {
    const sim::Offset limit{sim::kMaxOffset / 4, sim::kMaxOffset / 4, sim::kMaxOffset / 4};
    return lowest(highest(offset, -limit), limit);
}

/// Returns whether they have come to rest.
bool show_wheels(const std::vector<WheelSample>& samples, double seconds, std::vector<Wheel>& wheels) {
    constexpr double kEasingSeconds = 0.05;
    // In radians and in metres.
    constexpr double kSettled = 1e-5;
    const double share = wheels.empty() ? 1 : std::min(seconds / kEasingSeconds, 1.0);
    wheels.resize(samples.size());
    bool at_rest = true;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const WheelSample& sample = samples[i];
        Wheel& wheel = wheels[i];
        const double roll = wheel.roll + sample.spin * WheelSample::kSpinStep * seconds;
        wheel = {static_cast<float>(std::lerp(wheel.steer, sample.steer * WheelSample::kSteerStep, share)),
                 static_cast<float>(std::remainder(roll, 2 * std::numbers::pi)),
                 static_cast<float>(std::lerp(wheel.drop, sample.drop * WheelSample::kDropStep, share)), sample.contact,
                 static_cast<float>(sample.spin * WheelSample::kSpinStep)};
        at_rest = at_rest && sample.spin == 0 &&
                  std::abs(wheel.steer - sample.steer * WheelSample::kSteerStep) < kSettled &&
                  std::abs(wheel.drop - sample.drop * WheelSample::kDropStep) < kSettled;
    }
    return at_rest;
}

std::optional<std::array<float, 2>> aim_between(const std::optional<AimSample>& last,
                                                const std::optional<AimSample>& next, double share) {
    if (!last) {
        return std::nullopt;
    }
    const AimSample target = next.value_or(*last);
    const double yaw = (last->yaw + share * AimSample::wrapped(target.yaw - last->yaw)) * AimSample::kStep;
    return std::array{static_cast<float>(std::remainder(yaw, 2 * std::numbers::pi)),
                      static_cast<float>((last->pitch + share * (target.pitch - last->pitch)) * AimSample::kStep)};
}

}  // namespace

void BodyTrack::add(protocol::MotionSample sample) {
    if (samples_.size() == kMaxSamples) {
        samples_.erase(samples_.begin());
    }
    samples_.push_back({std::move(sample), newest_pivot_});
}

void BodyTrack::move_pivot(sim::Tick tick, const sim::Offset& pivot) {
    newest_pivot_ = pivot;
    for (Sample& sample : samples_) {
        if (sample.motion.tick >= tick) {
            sample.pivot = pivot;
        }
    }
}

bool BodyTrack::show(const MotionRules& rules, double tick, Body& body) {
    while (samples_.size() > 1 && static_cast<double>(samples_[1].motion.tick) <= tick) {
        samples_.erase(samples_.begin());
    }
    const protocol::MotionSample& last = samples_[0].motion;
    sim::Pose pose = pose_at(rules, samples_[0], tick);
    body.aim = aim_between(last.aim, last.aim, 0);
    const protocol::MotionSample* course = &last;
    if (samples_.size() > 1) {
        // The next sample shows how far the body left its course. That miss over its change of velocity says how long
        // before the sample it did so: just before for a bounce, earlier for a steady push.
        const protocol::MotionSample& next = samples_[1].motion;
        const auto next_tick = static_cast<double>(next.tick);
        body.aim = aim_between(last.aim, next.aim, std::max(1 - (next_tick - tick) / rules.frame_interval(), 0.0));
        const sim::Pose expected = pose_at(rules, samples_[0], next_tick);
        const sim::Pose actual = pose_at(rules, samples_[1], next_tick);
        const sim::WorldPoint miss = actual.position - expected.position;
        const double kick =
            protocol::real_length(next.velocity - rules.velocity_after(last, rules.elapsed(next.tick - last.tick)));
        const double longest = std::min(next_tick - static_cast<double>(last.tick), 2.0 * rules.frame_interval());
        const double window =
            is_walker_
                ? rules.frame_interval()
                : std::min(std::max(protocol::real_length(miss) / (kick + 1e-3) * rules.tick_rate(), 1.0), longest);
        if (const double share = 1 - (next_tick - tick) / window; share > 0) {
            if (is_walker_) course = &next;
            protocol::Turn turn = protocol::turn_between(expected.rotation, actual.rotation);
            for (int axis = 0; axis < 3; ++axis) {
                pose.position[axis].raw += std::llround(share * static_cast<double>(miss[axis].raw));
                turn[axis] = std::llround(share * static_cast<double>(turn[axis]));
            }
            pose.rotation = protocol::turned(pose.rotation, turn);
        }
    }
    body.position = protocol::real(pose.position);
    body.rotation = floats(pose.rotation);
    body.velocity = floats(rules.velocity_after(*course, elapsed(rules, course->tick, tick)));
    body.angular_velocity = floats(rules.spin_after(last, elapsed(rules, last.tick, tick)));
    body.at_rest = last.gait == protocol::Gait::kResting && samples_.size() == 1;
    const bool wheels_rest =
        show_wheels(last.wheels, (tick - shown_tick_.value_or(tick)) / rules.tick_rate(), body.wheels);
    const bool may_move = !body.at_rest || !wheels_rest;
    // So that the time for which it has rested does not count as a frame.
    shown_tick_ = may_move ? std::optional(tick) : std::nullopt;
    return may_move;
}

sim::Pose BodyTrack::pose_at(const MotionRules& rules, const Sample& sample, double tick) const {
    sim::Pose pose = rules.pose_after(sample.motion, elapsed(rules, sample.motion.tick, tick));
    if (sample.pivot != shown_pivot_) {
        pose.position = pose.to_world(bounded(shown_pivot_) - bounded(sample.pivot));
    }
    return pose;
}

}  // namespace crumple::client
