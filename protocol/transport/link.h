#pragma once

#include <map>

#include "protocol/transport/netcode_packet.h"
#include "protocol/transport/reliable_stream.h"
#include "protocol/transport/send_rate.h"

namespace crumple::protocol {

/// One end of a connection above netcode, which has no acknowledgements, ordering or congestion control of its own.
///
/// It carries messages, which all arrive and in order, and frames, which may be lost but never arrive out of order.
/// The sender learns the fate of each frame.
class Link {
public:
    /// Flags, sequence number, acknowledgement, the bits before it, and its delay.
    static constexpr std::size_t kHeaderBytes = 10;
    static constexpr std::size_t kMaxFrameBytes = kMaxPayloadBytes - kHeaderBytes - 2;
    /// What IPv4, UDP and netcode typically add, so that small packets are paced by their real cost.
    static constexpr std::size_t kLowerLayerBytes = 47;

    struct Frame {
        /// The sender's own name for it, which is not sent.
        std::uint64_t tag = 0;
        Bytes bytes;
    };
    struct Received {
        std::vector<Bytes> messages;
        /// Points into the packet. Empty if there was none, or a newer one had come.
        ByteView frame;
    };
    /// A frame reported lost may still be reported delivered afterwards.
    struct FrameFate {
        std::uint64_t tag = 0;
        bool delivered = false;
    };
    using SendPacket = std::function<void(ByteView packet)>;

    Link(std::size_t max_incoming_message_bytes, Time now) : incoming_(max_incoming_message_bytes), rate_(now) {}

    void send_message(SharedBytes message) { outgoing_.push(std::move(message)); }
    /// Throws InputError if the peer broke the protocol. Netcode has already dropped forgeries and duplicates.
    Received receive(ByteView packet, Time now);

    /// Notices losses and refills the pacer. Call it before `may_send` and `flush`.
    void update(Time now);
    bool may_send() const { return rate_.may_send(); }
    /// Sends the frame if it is not empty, as much of the messages as the pace allows, and any acknowledgement due.
    void flush(Time now, const Frame& frame, const SendPacket& send);
    std::vector<FrameFate> take_frame_fates();
    /// Forgets what it has learnt of the path's width and length.
    void on_new_path(Time now) {
        rate_ = SendRate(now);
        has_round_trip_ = false;
    }

    std::size_t pending_message_bytes() const { return outgoing_.pending_bytes(); }
    double incoming_message_progress() const { return incoming_.progress(); }
    /// When the peer last acknowledged something new, which shows that the path works both ways.
    Time last_progress() const { return last_progress_; }
    Duration round_trip() const { return round_trip_; }
    const SendRate& rate() const { return rate_; }

private:
    struct SentPacket {
        Time time;
        std::size_t bytes = 0;
        std::vector<std::uint64_t> segments;
        std::optional<std::uint64_t> frame_tag;
        bool lost = false;
    };

    void send_packet(Time now, const Frame& frame, const SendPacket& send);
    bool acknowledgement_due(Time now) const;
    void note_received(std::uint64_t sequence, Time now);
    void acknowledge(std::uint64_t sequence);
    void measure_round_trip(Duration sample);

    StreamSender outgoing_;
    StreamReceiver incoming_;
    SendRate rate_;

    /// Sequence numbers start at 1, so that 0 can mean none.
    std::uint64_t last_sent_ = 0;
    std::uint64_t newest_acknowledged_ = 0;
    Time last_progress_;
    std::map<std::uint64_t, SentPacket> in_flight_;
    std::vector<FrameFate> fates_;
    Duration round_trip_ = std::chrono::milliseconds(200);
    Duration round_trip_deviation_ = std::chrono::milliseconds(50);
    bool has_round_trip_ = false;

    std::uint64_t newest_received_ = 0;
    std::uint64_t newest_frame_ = 0;
    /// Bit i stands for `newest_received_ - 1 - i`.
    std::uint32_t received_before_ = 0;
    Time newest_received_at_;
    int unacknowledged_packets_ = 0;
    Time unacknowledged_since_;
};

}  // namespace crumple::protocol
