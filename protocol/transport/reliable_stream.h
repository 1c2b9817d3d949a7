#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>

#include "protocol/bytes.h"

// Ordered, reliable messages. They are joined into one stream of bytes, each after its length, and the stream is cut
// into numbered segments that fit the room left in packets.

namespace crumple::protocol {

/// One copy serves every client that a message goes to.
using SharedBytes = std::shared_ptr<const Bytes>;

inline SharedBytes share(Bytes bytes) { return std::make_shared<const Bytes>(std::move(bytes)); }

/// The most segments between the oldest unacknowledged one and the newest. It bounds the receiver's memory.
inline constexpr std::size_t kSegmentWindow = 512;
/// A segment's number and length.
inline constexpr std::size_t kSegmentHeaderBytes = 4;

class StreamSender {
public:
    void push(SharedBytes message);

    /// Appends segments to `packet`, lost ones first, until it has `limit` bytes. Returns their numbers.
    std::vector<std::uint64_t> write(Bytes& packet, std::size_t limit);
    void on_acknowledged(std::uint64_t segment);
    void on_lost(std::uint64_t segment);

    bool has_work() const { return !lost_.empty() || can_cut(); }
    /// All that the peer has yet to acknowledge.
    std::size_t pending_bytes() const { return pending_bytes_; }

private:
    bool can_cut() const;
    Bytes cut(std::size_t size);

    std::deque<SharedBytes> uncut_;
    std::size_t cut_from_front_ = 0;
    std::map<std::uint64_t, Bytes> unacknowledged_;
    std::set<std::uint64_t> lost_;
    std::uint64_t next_segment_ = 0;
    std::size_t pending_bytes_ = 0;
};

class StreamReceiver {
public:
    explicit StreamReceiver(std::size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

    /// Appends the messages that this segment completes. Throws InputError for one over the limit.
    void receive(std::uint16_t short_number, ByteView segment, std::vector<Bytes>& messages);

    /// How much of the message now arriving is here, from 0 to 1.
    double progress() const;

private:
    void consume(ByteView bytes, std::vector<Bytes>& messages);

    std::size_t max_message_bytes_;
    std::uint64_t next_segment_ = 0;
    std::map<std::uint64_t, Bytes> early_;
    /// The length is a base-128 number, low digits first.
    std::uint64_t length_ = 0;
    unsigned length_shift_ = 0;
    bool length_complete_ = false;
    Bytes message_;
};

}  // namespace crumple::protocol
