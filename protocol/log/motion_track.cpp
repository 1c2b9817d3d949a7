#include "protocol/log/motion_track.h"

#include <algorithm>
#include <bit>
#include <iterator>

#include "crumple/error.h"
#include "sim/math/trigonometry.h"

namespace crumple::protocol {
namespace {

/// Channels of one role behave alike, and share their models.
enum class ChannelRole : std::uint8_t { kFlag, kAcross, kHeight, kRotation, kSteer, kRoll, kDrop };

constexpr std::array kBodyRoles = {ChannelRole::kFlag,     ChannelRole::kAcross,   ChannelRole::kHeight,
                                   ChannelRole::kAcross,   ChannelRole::kRotation, ChannelRole::kRotation,
                                   ChannelRole::kRotation, ChannelRole::kRotation};
constexpr std::array kWheelRoles = {ChannelRole::kFlag, ChannelRole::kSteer, ChannelRole::kRoll, ChannelRole::kDrop};
constexpr std::int64_t kMaxWheels = 256;
/// An aim takes a wheel's channels, with this for its contact, its yaw for the steering and its pitch for the drop.
constexpr std::int64_t kAimFlag = 2;

constexpr sim::Angle kSteerStep = sim::Angle::of(1, 1024);
/// A byte makes one turn, so that the count wraps as the wheel does.
constexpr sim::Angle kRollStep = sim::kPi / 128;
constexpr sim::Length kDropStep = sim::Length::of(1, 1024);

ChannelRole role_of(std::size_t channel) {
    if (channel < kBodyRoles.size()) return kBodyRoles[channel];
    return kWheelRoles[(channel - kBodyRoles.size()) % kWheelRoles.size()];
}

void to_channels(const sim::BodyMotion& motion, std::vector<std::int64_t>& out) {
    const auto [position, rotation] = quantise(motion.pose, kTrackPrecision);
    out = {motion.asleep, position[0], position[1], position[2], rotation[0], rotation[1], rotation[2], rotation[3]};
    for (const sim::WheelPose& wheel : motion.wheels) {
        out.insert(out.end(), {wheel.contact, sim::divide_round(wheel.steer.raw, kSteerStep.raw),
                               sim::divide_round(wheel.roll.raw, kRollStep.raw) & 0xff,
                               sim::divide_round(wheel.drop.raw, kDropStep.raw)});
    }
    if (motion.aim) {
        out.insert(out.end(), {kAimFlag, sim::divide_round(motion.aim->yaw.raw, kSteerStep.raw), 0,
                               sim::divide_round(motion.aim->pitch.raw, kSteerStep.raw)});
    }
}

template <class ValueAt>
sim::BodyMotion from_channels(std::size_t count, const ValueAt& at) {
    sim::BodyMotion motion;
    motion.asleep = at(0) != 0;
    motion.pose = dequantise({{at(1), at(2), at(3)}, {at(4), at(5), at(6), at(7)}}, kTrackPrecision);
    for (std::size_t i = kBodyRoles.size(); i < count; i += kWheelRoles.size()) {
        if (at(i) == kAimFlag) {
            motion.aim = {kSteerStep * sim::saturate<int>(at(i + 1)), kSteerStep * sim::saturate<int>(at(i + 3))};
            continue;
        }
        sim::WheelPose& wheel = motion.wheels.emplace_back();
        wheel.contact = at(i) != 0;
        wheel.steer = kSteerStep * sim::saturate<int>(at(i + 1));
        wheel.roll = kRollStep * sim::saturate<int>(at(i + 2));
        wheel.drop = kDropStep * sim::saturate<int>(at(i + 3));
    }
    return motion;
}

// A forged log can hold any numbers, so sums wrap.
std::int64_t plus(std::uint64_t a, std::uint64_t b) { return static_cast<std::int64_t>(a + b); }
std::int64_t minus(std::uint64_t a, std::uint64_t b) { return static_cast<std::int64_t>(a - b); }

std::vector<sim::BodyId> in_only_one(std::span<const sim::BodyId> a, std::span<const sim::BodyId> b) {
    std::vector<sim::BodyId> out;
    std::ranges::set_symmetric_difference(a, b, std::back_inserter(out));
    return out;
}

void require(bool holds) {
    if (!holds) throw InputError("the state track's motion does not fit its structure");
}

}  // namespace

sim::BodyMotion as_tracked(const sim::BodyMotion& motion) {
    std::vector<std::int64_t> values;
    to_channels(motion, values);
    return from_channels(values.size(), [&](std::size_t i) { return values[i]; });
}

void MotionTrack::write(RangeCoder& encoder, std::span<const MovedBody> moved) {
    std::vector<const MovedBody*> ordered;
    for (const MovedBody& body : moved) ordered.push_back(&body);
    std::ranges::sort(ordered, {}, &MovedBody::id);
    std::vector<sim::BodyId> ids(ordered.size());
    std::ranges::transform(ordered, ids.begin(), &MovedBody::id);

    const std::vector<sim::BodyId> toggled = in_only_one(moving_, ids);
    encoder.number(toggle_count_, std::ssize(toggled));
    std::int64_t next = 0;
    for (const sim::BodyId id : toggled) {
        next += encoder.number(toggle_gap_, static_cast<std::int64_t>(id) - next) + 1;
    }
    moving_ = std::move(ids);

    std::vector<std::int64_t> values;
    for (const MovedBody* body : ordered) {
        to_channels(body->motion, values);
        code_body(encoder, bodies_[body->id], values);
    }
}

void MotionTrack::read(RangeCoder& decoder, const sim::Structure& structure) {
    const std::int64_t count = decoder.number(toggle_count_, 0);
    require(count >= 0 && count <= static_cast<std::int64_t>(structure.bodies().size()));
    std::vector<sim::BodyId> toggled;
    for (std::int64_t next = 0; std::ssize(toggled) < count; ++next) {
        const std::int64_t gap = decoder.number(toggle_gap_, 0);
        require(gap >= 0 && gap < static_cast<std::int64_t>(sim::BodyId::kNone) - next);
        toggled.push_back(static_cast<sim::BodyId>(next += gap));
        require(structure.bodies().contains(toggled.back()));
    }
    moving_ = in_only_one(moving_, toggled);
    for (const sim::BodyId id : moving_) code_body(decoder, bodies_[id], {});
}

void MotionTrack::forget(std::span<const sim::BodyId> removed) {
    if (removed.empty()) return;
    for (const sim::BodyId id : removed) bodies_.erase(id);
    std::erase_if(moving_, [this](sim::BodyId id) { return !bodies_.contains(id); });
}

/// `values` is empty when decoding.
void MotionTrack::code_body(RangeCoder& coder, std::vector<Channel>& channels, std::span<const std::int64_t> values) {
    const auto wheels_in = [](std::size_t count) {
        return static_cast<std::int64_t>((std::max(count, kBodyRoles.size()) - kBodyRoles.size()) / kWheelRoles.size());
    };
    const std::size_t known = channels.size();
    const std::int64_t wheels =
        plus(wheels_in(known), coder.number(wheel_count_change_, wheels_in(values.size()) - wheels_in(known)));
    require(wheels >= 0 && wheels <= kMaxWheels);
    channels.resize(kBodyRoles.size() + static_cast<std::size_t>(wheels) * kWheelRoles.size());

    for (std::size_t i = 0; i < channels.size(); ++i) {
        Channel& channel = channels[i];
        const std::int64_t value = values.empty() ? 0 : values[i];
        if (i >= known) {
            channel.value = coder.number(first_value_, value);
            continue;
        }
        const ChannelRole role = role_of(i);
        const std::int64_t predicted = plus(channel.value, channel.step);
        std::int64_t error = minus(value, predicted);
        if (role == ChannelRole::kRoll) error = ((error + 0x80) & 0xff) - 0x80;
        const std::size_t context = std::min<std::size_t>(channel.surprise / 2, kSurprises - 1);
        error = coder.number(errors_[static_cast<std::size_t>(role)][context], error);

        channel.value = role == ChannelRole::kRoll ? plus(predicted, error) & 0xff : plus(predicted, error);
        if (role != ChannelRole::kFlag) channel.step = plus(channel.step, error);
        channel.surprise = channel.surprise * 2 / 3 + 3 * static_cast<int>(std::bit_width(sim::magnitude(error)));
    }
}

sim::BodyMotion MotionTrack::motion(sim::BodyId body) const {
    const auto found = bodies_.find(body);
    if (found == bodies_.end()) return {};
    return from_channels(found->second.size(), [&](std::size_t i) { return found->second[i].value; });
}

}  // namespace crumple::protocol
