#include "protocol/replication/input_stream.h"

#include <algorithm>

#include "crumple/error.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

constexpr std::size_t kInputBytes = 4;

sim::Tuning share_of(std::int8_t value, int lowest) { return sim::Tuning::of(std::max<int>(value, lowest), 127); }

}  // namespace

sim::Controls controls_of(const PlayerInput& input) {
    return {.throttle = share_of(input.throttle, -127),
            .brake = share_of(input.brake, 0),
            .steer = share_of(input.steer, -127),
            .handbrake = input.handbrake};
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
        for (const std::int8_t axis : {input.throttle, input.steer, input.brake}) {
            put(frame, static_cast<std::uint8_t>(axis));
        }
        put(frame, static_cast<std::uint8_t>(input.handbrake));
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
    const auto axis = [&in] { return static_cast<std::int8_t>(in.get<std::uint8_t>()); };
    while (!in.rest().empty()) {
        queued_.push_back({axis(), axis(), axis(), (in.get<std::uint8_t>() & 1U) != 0});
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
