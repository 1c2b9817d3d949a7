#include "protocol/replication/input_stream.h"

#include <algorithm>

#include "crumple/error.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

constexpr std::size_t kInputBytes = 6;
constexpr unsigned kHandbrake = 1;
constexpr unsigned kBoost = 2;

void put_input(Bytes& frame, const PlayerInput& input) {
    for (const std::int8_t value : {input.throttle, input.steer, input.brake, input.clutch, input.gear}) {
        put(frame, static_cast<std::uint8_t>(value));
    }
    put(frame, static_cast<std::uint8_t>((input.handbrake ? kHandbrake : 0) | (input.boost ? kBoost : 0)));
}

PlayerInput get_input(WireReader& in) {
    const auto value = [&in] { return static_cast<std::int8_t>(in.get<std::uint8_t>()); };
    PlayerInput input{value(), value(), value(), value(), value()};
    const auto buttons = in.get<std::uint8_t>();
    input.handbrake = (buttons & kHandbrake) != 0;
    input.boost = (buttons & kBoost) != 0;
    return input;
}

}  // namespace

sim::Controls controls_of(const PlayerInput& input) {
    const auto share = [](std::int8_t value) { return sim::Tuning::of(value, 127); };
    return sim::Controls{.throttle = share(input.throttle),
                         .brake = share(input.brake),
                         .steer = share(input.steer),
                         .handbrake = input.handbrake,
                         .boost = input.boost,
                         .gear = input.gear,
                         .clutch = share(input.clutch)}
        .clamped();
}

bool InputSender::set(const PlayerInput& input) {
    if (input == changes_.back()) {
        return false;
    }
    changes_.push_back(input);
    ++newest_;
    if (changes_.size() > kMaxRepeated) {
        changes_.pop_front();
    }
    return true;
}

Bytes InputSender::encode() const {
    Bytes frame;
    put(frame, static_cast<std::uint16_t>(newest_));
    for (const PlayerInput& input : changes_) {
        put_input(frame, input);
    }
    return frame;
}

void InputSender::on_delivered(std::uint64_t change) {
    while (changes_.size() > std::max<std::uint64_t>(newest_ - change, 1)) {
        changes_.pop_front();
    }
}

void InputReceiver::receive(ByteView frame) {
    WireReader in(frame);
    const auto newest = in.get<std::uint16_t>();
    if (!in.ok() || in.rest().size() % kInputBytes != 0 || in.rest().size() > InputSender::kMaxRepeated * kInputBytes) {
        throw InputError("an input frame has the wrong size");
    }
    const std::size_t unseen = static_cast<std::uint16_t>(newest - newest_);
    newest_ = newest;
    in = WireReader(in.rest().last(std::min(unseen * kInputBytes, in.rest().size())));
    while (!in.rest().empty()) {
        queued_.push_back(get_input(in));
        if (queued_.size() > kMaxQueued) {
            queued_.pop_front();
        }
    }
}

const PlayerInput& InputReceiver::next() {
    if (!queued_.empty()) {
        current_ = queued_.front();
        queued_.pop_front();
    }
    return current_;
}

}  // namespace crumple::protocol
