#include "protocol/transport/link.h"

#include <algorithm>
#include <utility>

#include "crumple/error.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

using namespace std::chrono_literals;

constexpr std::uint8_t kHasFrame = 1;
constexpr std::uint8_t kHasAcknowledgement = 2;
constexpr unsigned kAcknowledgementBits = 32;
/// An acknowledgement waits this long, or for this many packets, in the hope of sharing a packet.
constexpr Duration kAcknowledgementDelay = 40ms;
constexpr int kPacketsPerAcknowledgement = 8;
constexpr std::uint8_t kDelayUnknown = 255;
/// A packet given up for lost is remembered this long, in case its acknowledgement was only late.
constexpr Duration kRememberLostFor = 2s;
/// Bounds what a peer that acknowledges slowly can make the sender keep.
constexpr std::uint64_t kMaxRememberedPackets = 2048;

/// The number nearest to `near` that ends in these 16 bits, or 0 if that would be negative.
std::uint64_t widen(std::uint16_t low_bits, std::uint64_t near) {
    const std::int64_t wide = static_cast<std::int64_t>(near) + static_cast<std::int16_t>(low_bits - near);
    return static_cast<std::uint64_t>(std::max<std::int64_t>(wide, 0));
}

}  // namespace

Link::Received Link::receive(ByteView packet, Time now) {
    WireReader in(packet);
    const auto flags = in.get<std::uint8_t>();
    const std::uint64_t sequence = widen(in.get<std::uint16_t>(), newest_received_);
    const std::uint64_t acknowledged = widen(in.get<std::uint16_t>(), last_sent_);
    const auto acknowledged_before = in.get<std::uint32_t>();
    const auto delay_ms = in.get<std::uint8_t>();

    Received received;
    if ((flags & kHasFrame) != 0) {
        received.frame = in.take(in.get<std::uint16_t>());
    }
    const bool wants_acknowledgement = !received.frame.empty() || !in.rest().empty();
    while (!in.rest().empty()) {
        const auto number = in.get<std::uint16_t>();
        const ByteView segment = in.take(in.get<std::uint16_t>());
        incoming_.receive(number, segment, received.messages);
    }
    if (!in.ok()) {
        throw InputError("a packet is cut short");
    }

    if ((flags & kHasAcknowledgement) != 0) {
        if (const auto sent = in_flight_.find(acknowledged); sent != in_flight_.end() && delay_ms != kDelayUnknown) {
            measure_round_trip(std::max<Duration>(now - sent->second.time - delay_ms * 1ms, 0ms));
        }
        for (unsigned back = kAcknowledgementBits; back > 0; --back) {
            if ((acknowledged_before >> (back - 1) & 1U) != 0) {
                acknowledge(acknowledged - back);
            }
        }
        acknowledge(acknowledged);
        if (acknowledged > newest_acknowledged_ && acknowledged <= last_sent_) {
            newest_acknowledged_ = acknowledged;
            last_progress_ = now;
        }
    }

    if (!received.frame.empty()) {
        if (sequence <= newest_frame_) {
            // Left unacknowledged, so that the sender never builds on a frame that was not read.
            received.frame = {};
            return received;
        }
        newest_frame_ = sequence;
    }
    note_received(sequence, now);
    if (wants_acknowledgement && unacknowledged_packets_++ == 0) {
        unacknowledged_since_ = now;
    }
    return received;
}

void Link::update(Time now) {
    const Duration if_overtaken = round_trip_ + std::max<Duration>(3 * round_trip_deviation_, 10ms);
    const Duration at_most = if_overtaken + round_trip_ / 4 + 2 * kAcknowledgementDelay;
    for (auto& [sequence, packet] : in_flight_) {
        // While acknowledgements keep coming in order, what follows them is only queued.
        const bool overdue = sequence < newest_acknowledged_ ? now - packet.time >= if_overtaken
                                                             : now - std::max(packet.time, last_progress_) >= at_most;
        if (packet.lost || (!overdue && last_sent_ - sequence <= kMaxRememberedPackets)) {
            continue;
        }
        packet.lost = true;
        rate_.on_lost();
        for (const std::uint64_t segment : packet.segments) {
            outgoing_.on_lost(segment);
        }
        if (packet.frame_tag) {
            fates_.push_back({*packet.frame_tag, false});
        }
    }
    std::erase_if(in_flight_, [&](const auto& entry) {
        const bool crowded_out = last_sent_ - entry.first > kMaxRememberedPackets;
        return entry.second.lost && (crowded_out || now - entry.second.time > at_most + kRememberLostFor);
    });
    rate_.update(now);
}

void Link::flush(Time now, const Frame& frame, const SendPacket& send) {
    if (!frame.bytes.empty()) {
        send_packet(now, frame, send);
    }
    while ((outgoing_.has_work() && may_send()) || acknowledgement_due(now)) {
        send_packet(now, {}, send);
    }
}

std::vector<Link::FrameFate> Link::take_frame_fates() { return std::exchange(fates_, {}); }

void Link::send_packet(Time now, const Frame& frame, const SendPacket& send) {
    const bool has_frame = !frame.bytes.empty();
    const auto delay_ms = std::min<std::int64_t>((now - newest_received_at_) / 1ms, kDelayUnknown);
    Bytes packet;
    put(packet, static_cast<std::uint8_t>((has_frame ? kHasFrame : 0) | (newest_received_ ? kHasAcknowledgement : 0)));
    put(packet, static_cast<std::uint16_t>(++last_sent_));
    put(packet, static_cast<std::uint16_t>(newest_received_));
    put(packet, received_before_);
    put(packet, static_cast<std::uint8_t>(delay_ms));
    unacknowledged_packets_ = 0;

    SentPacket sent{.time = now};
    if (has_frame) {
        put(packet, static_cast<std::uint16_t>(frame.bytes.size()));
        put(packet, frame.bytes);
        sent.frame_tag = frame.tag;
    }
    if (may_send()) {
        sent.segments = outgoing_.write(packet, kMaxPayloadBytes);
    }
    sent.bytes = packet.size() + kLowerLayerBytes;
    rate_.on_sent(sent.bytes);
    if (has_frame || !sent.segments.empty()) {
        in_flight_.emplace(last_sent_, std::move(sent));
    }
    send(packet);
}

bool Link::acknowledgement_due(Time now) const {
    return unacknowledged_packets_ >= kPacketsPerAcknowledgement ||
           (unacknowledged_packets_ > 0 && now - unacknowledged_since_ >= kAcknowledgementDelay);
}

void Link::note_received(std::uint64_t sequence, Time now) {
    const auto bit_for = [](std::uint64_t back) { return back <= kAcknowledgementBits ? 1U << (back - 1) : 0U; };
    if (sequence > newest_received_) {
        const std::uint64_t step = sequence - newest_received_;
        received_before_ = (step < kAcknowledgementBits ? received_before_ << step : 0U) | bit_for(step);
        newest_received_ = sequence;
        newest_received_at_ = now;
    } else if (sequence < newest_received_) {
        received_before_ |= bit_for(newest_received_ - sequence);
    }
}

void Link::acknowledge(std::uint64_t sequence) {
    const auto node = in_flight_.extract(sequence);
    if (!node) {
        return;
    }
    const SentPacket& packet = node.mapped();
    rate_.on_acknowledged(packet.bytes);
    for (const std::uint64_t segment : packet.segments) {
        outgoing_.on_acknowledged(segment);
    }
    if (packet.frame_tag) {
        fates_.push_back({*packet.frame_tag, true});
    }
}

void Link::measure_round_trip(Duration sample) {
    if (!std::exchange(has_round_trip_, true)) {
        round_trip_ = sample;
        round_trip_deviation_ = sample / 8;
    }
    round_trip_deviation_ += (std::chrono::abs(sample - round_trip_) - round_trip_deviation_) / 8;
    round_trip_ += (sample - round_trip_) / 8;
    rate_.on_round_trip(sample);
}

}  // namespace crumple::protocol
