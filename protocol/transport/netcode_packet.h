#pragma once

#include <bitset>
#include <optional>

#include "protocol/transport/crypto.h"
#include "protocol/transport/datagram.h"

// The encrypted packets of the netcode 1.02 standard.

namespace crumple::protocol {

enum class PacketType : std::uint8_t { kRequest, kDenied, kChallenge, kResponse, kKeepAlive, kPayload, kDisconnect };

/// The prefix byte, the longest sequence number and the MAC.
inline constexpr std::size_t kMaxPacketOverhead = 1 + 8 + kMacBytes;
inline constexpr std::size_t kMaxPayloadBytes = kMaxDatagramBytes - kMaxPacketOverhead;
inline constexpr std::size_t kChallengeTokenBytes = 300;
/// The pace of handshake retries and of keep-alives.
inline constexpr Duration kRepeatInterval = std::chrono::milliseconds(100);
inline constexpr int kDisconnectRepeats = 10;

struct Packet {
    PacketType type = PacketType::kKeepAlive;
    Bytes body;
};

/// Remembers which recent sequence numbers have been seen.
class ReplayWindow {
public:
    bool is_fresh(std::uint64_t sequence) const;
    /// Only for a fresh number from a packet that decrypted, or a forged one could push the window past real traffic.
    void record(std::uint64_t sequence);

private:
    static constexpr std::size_t kSize = 256;

    std::uint64_t newest_ = 0;
    /// Bit i stands for `newest_ - i`.
    std::bitset<kSize> seen_;
};

Bytes seal_packet(PacketType type, ByteView body, std::uint64_t sequence, std::uint64_t protocol_id, const Key& key);

/// Empty for anything malformed, replayed or forged.
std::optional<Packet> open_packet(ByteView datagram, std::uint64_t protocol_id, const Key& key, ReplayWindow& window);

}  // namespace crumple::protocol
