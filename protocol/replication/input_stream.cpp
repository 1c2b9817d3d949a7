#include "protocol/replication/input_stream.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "crumple/error.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

/// The lead rises quickly for a late frame and sinks slowly, so it settles where about 19 frames in 20 are in time.
constexpr double kLeadRise = 0.4;
constexpr double kLeadFall = 0.015;
/// A frame this much too early means that the server has stalled or the path has changed, and the lead follows at once.
constexpr double kFarTooEarlySeconds = 0.15;
/// A change that lost its first frames counts as late by its age, but one that sat out an outage says nothing.
constexpr double kMostAgeSeconds = 0.07;
/// How long before its tick a change's picture was is sent in these parts of a tick, with 0 for unknown.
constexpr double kLagSteps = 128;

/// Calls visit(channel) for each number of the input, in order.
template <class Input, class Visit>
void for_each_channel(Input& input, Visit visit) {
    sim::for_each_field(input, [&](std::string_view, auto& field) {
        if constexpr (requires { field.begin(); }) {
            std::ranges::for_each(field, std::ref(visit));
        } else {
            visit(field);
        }
    });
}

void put_input(Bytes& frame, const PlayerInput& input) {
    std::uint32_t present = 0;
    Bytes values;
    for_each_channel(input, [&, channel = 0U](auto value) mutable {
        if (value != 0) {
            present |= 1U << channel;
            put(values, static_cast<std::make_unsigned_t<decltype(+value)>>(+value), sizeof(value));
        }
        ++channel;
    });
    put(frame, present);
    put(frame, values);
}

PlayerInput get_input(WireReader& in) {
    PlayerInput input;
    for_each_channel(input, [&in, present = in.get<std::uint32_t>()]<class T>(T& value) mutable {
        value = static_cast<T>((present & 1U) != 0 ? in.get<std::uint16_t>(sizeof(T)) : 0);
        present >>= 1U;
    });
    return input;
}

std::uint16_t clock_steps(double ticks) { return static_cast<std::uint16_t>(std::llround(ticks * kClockSteps)); }

}  // namespace

bool InputSender::set(sim::Tick tick, const PlayerInput& input, std::optional<double> seen_tick) {
    if (input == changes_.back().input) {
        return false;
    }
    changes_.push_back({tick, input, seen_tick});
    ++newest_;
    if (changes_.size() > kMaxRepeated) {
        changes_.pop_front();
    }
    return true;
}

Bytes InputSender::encode(const InputClocks& clocks) const {
    Bytes frame;
    put(frame, static_cast<std::uint16_t>(newest_));
    put(frame, clock_steps(clocks.local));
    put(frame, static_cast<std::uint16_t>(clocks.input));
    put(frame, clock_steps(std::clamp(static_cast<double>(clocks.input) - clocks.shown, 0.0, kClockPeriod - 1)));
    for (const auto& [tick, input, seen_tick] : changes_) {
        put(frame, static_cast<std::uint8_t>(std::clamp<sim::Tick>(clocks.input - tick, 0, 255)));
        const double lag =
            seen_tick ? std::clamp((static_cast<double>(tick) - *seen_tick) * kLagSteps, 1.0, 65'535.0) : 0;
        put(frame, static_cast<std::uint16_t>(std::lround(lag)));
        put_input(frame, input);
    }
    return frame;
}

void InputSender::on_delivered(std::uint64_t change) {
    while (changes_.size() > std::max<std::uint64_t>(newest_ - change, 1)) {
        changes_.pop_front();
    }
}

void InputBuffer::receive(ByteView frame, sim::Tick tick) {
    WireReader in(frame);
    const auto newest = in.get<std::uint16_t>();
    const double local = in.get<std::uint16_t>() / kClockSteps;
    const sim::Tick stamp = tick + static_cast<std::int16_t>(in.get<std::uint16_t>() - tick);
    const double view_lag = in.get<std::uint16_t>() / kClockSteps;
    std::vector<InputChange> changes;
    while (!in.rest().empty() && changes.size() < InputSender::kMaxRepeated) {
        const sim::Tick age = in.get<std::uint8_t>();
        const double lag = in.get<std::uint16_t>() / kLagSteps;
        changes.push_back({stamp - age, get_input(in),
                           lag > 0 ? std::optional(static_cast<double>(stamp - age) - lag) : std::nullopt});
    }
    if (!in.ok() || !in.rest().empty()) {
        throw InputError("an input frame has the wrong size");
    }
    const std::size_t unseen = std::min<std::size_t>(static_cast<std::uint16_t>(newest - newest_), changes.size());
    newest_ = newest;
    view_lag_ = view_lag;
    const auto age = static_cast<double>(unseen > 0 ? stamp - changes[changes.size() - unseen].tick : 0);
    // The client's clock may be anywhere within the tick that it stamps.
    learn_lead(static_cast<double>(tick) + 1 - local + (lead_ ? std::min(age, kMostAgeSeconds * tick_rate_) : 0));

    const sim::Tick latest = tick + std::lround(kMaxWaitSeconds * tick_rate_);
    for (const InputChange& change : std::span(changes).last(unseen)) {
        queued_.push_back({std::min(change.tick, latest), change.input, change.seen_tick});
        if (queued_.size() > kMaxQueued) {
            queued_.pop_front();
        }
    }
}

const PlayerInput& InputBuffer::next(sim::Tick tick) {
    const auto is_due = [&](std::size_t index) { return index < queued_.size() && queued_[index].tick <= tick; };
    const auto holds_no_press = [&] {
        return queued_[0].input.switches_like(last_change_.input) || queued_[0].input.switches_like(queued_[1].input);
    };
    while (is_due(kMaxOverdue) || (is_due(1) && holds_no_press())) {
        queued_.pop_front();
    }
    if (is_due(0)) {
        last_change_ = {tick, queued_.front().input, queued_.front().seen_tick};
        queued_.pop_front();
    }
    return last_change_.input;
}

std::optional<std::uint16_t> InputBuffer::lead() const {
    return lead_ ? std::optional(clock_steps(*lead_)) : std::nullopt;
}

void InputBuffer::learn_lead(double needed) {
    const double lead = lead_.value_or(needed);
    const double lateness = std::remainder(needed - lead, kClockPeriod);
    const bool is_news = lateness > 0 || lateness < -kFarTooEarlySeconds * tick_rate_;
    lead_ = lead + lateness * (is_news ? kLeadRise : kLeadFall);
}

}  // namespace crumple::protocol
