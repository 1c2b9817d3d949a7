#include "protocol/transport/netcode_packet.h"

#include <algorithm>
#include <bit>

#include "protocol/transport/connect_token.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

/// The standard lets a payload itself reach 1,200 bytes, so other implementations may send that much.
constexpr std::size_t kMaxReceivedPayloadBytes = 1200;

Bytes associated_data(std::uint64_t protocol_id, std::uint8_t prefix) {
    Bytes data = versioned_prefix(protocol_id);
    put(data, prefix);
    return data;
}

bool size_fits(PacketType type, std::size_t size) {
    switch (type) {
        case PacketType::kChallenge:
        case PacketType::kResponse:
            return size == 8 + kChallengeTokenBytes;
        case PacketType::kKeepAlive:
            return size == 8;
        case PacketType::kPayload:
            return size >= 1 && size <= kMaxReceivedPayloadBytes;
        default:
            return size == 0;
    }
}

}  // namespace

bool ReplayWindow::is_fresh(std::uint64_t sequence) const {
    return sequence > newest_ || (newest_ - sequence < kSize && !seen_[static_cast<std::size_t>(newest_ - sequence)]);
}

void ReplayWindow::record(std::uint64_t sequence) {
    if (sequence > newest_) {
        seen_ <<= static_cast<std::size_t>(std::min<std::uint64_t>(sequence - newest_, kSize));
        newest_ = sequence;
    }
    seen_.set(static_cast<std::size_t>(newest_ - sequence));
}

Bytes seal_packet(PacketType type, ByteView body, std::uint64_t sequence, std::uint64_t protocol_id, const Key& key) {
    const auto sequence_bytes = static_cast<std::size_t>((std::bit_width(sequence | 1U) + 7) / 8);
    const auto prefix = static_cast<std::uint8_t>(sequence_bytes << 4U | static_cast<std::size_t>(type));
    Bytes datagram{prefix};
    put(datagram, sequence, sequence_bytes);
    put(datagram, seal(body, associated_data(protocol_id, prefix), sequence, key));
    return datagram;
}

std::optional<Packet> open_packet(ByteView datagram, std::uint64_t protocol_id, const Key& key, ReplayWindow& window) {
    WireReader in(datagram);
    const auto prefix = in.get<std::uint8_t>();
    const auto type = static_cast<PacketType>(prefix & 0x0fU);
    const std::size_t sequence_bytes = prefix >> 4U;
    if (type == PacketType::kRequest || type > PacketType::kDisconnect || sequence_bytes < 1 || sequence_bytes > 8) {
        return std::nullopt;
    }
    const auto sequence = in.get<std::uint64_t>(sequence_bytes);
    const bool is_replay_protected = type >= PacketType::kKeepAlive;
    if (is_replay_protected && !window.is_fresh(sequence)) {
        return std::nullopt;
    }
    auto body = unseal(in.rest(), associated_data(protocol_id, prefix), sequence, key);
    if (!body) {
        return std::nullopt;
    }
    if (is_replay_protected) {
        window.record(sequence);
    }
    if (!size_fits(type, body->size())) {
        return std::nullopt;
    }
    return Packet{type, std::move(*body)};
}

}  // namespace crumple::protocol
