#include "protocol/transport/reliable_stream.h"

#include <algorithm>
#include <string>
#include <utility>

#include "crumple/error.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

constexpr std::uint8_t kMoreDigits = 0x80;
constexpr unsigned kMaxLengthBits = 35;

Bytes length_prefix(std::size_t length) {
    Bytes digits;
    for (; length >= kMoreDigits; length >>= 7U) {
        digits.push_back(static_cast<std::uint8_t>(length | kMoreDigits));
    }
    digits.push_back(static_cast<std::uint8_t>(length));
    return digits;
}

}  // namespace

void StreamSender::push(SharedBytes message) {
    uncut_.push_back(share(length_prefix(message->size())));
    pending_bytes_ += uncut_.back()->size() + message->size();
    if (!message->empty()) {
        uncut_.push_back(std::move(message));
    }
}

std::vector<std::uint64_t> StreamSender::write(Bytes& packet, std::size_t limit) {
    std::vector<std::uint64_t> written;
    while (has_work() && packet.size() + kSegmentHeaderBytes < limit) {
        const std::size_t room = limit - packet.size() - kSegmentHeaderBytes;
        const std::uint64_t number = lost_.empty() ? next_segment_ : *lost_.begin();
        if (lost_.empty()) {
            unacknowledged_.emplace(next_segment_++, cut(room));
        }
        const Bytes& segment = unacknowledged_.at(number);
        if (segment.size() > room) {
            break;
        }
        lost_.erase(number);
        put(packet, static_cast<std::uint16_t>(number));
        put(packet, static_cast<std::uint16_t>(segment.size()));
        put(packet, segment);
        written.push_back(number);
    }
    return written;
}

void StreamSender::on_acknowledged(std::uint64_t segment) {
    if (const auto node = unacknowledged_.extract(segment)) {
        pending_bytes_ -= node.mapped().size();
        lost_.erase(segment);
    }
}

void StreamSender::on_lost(std::uint64_t segment) {
    if (unacknowledged_.contains(segment)) {
        lost_.insert(segment);
    }
}

bool StreamSender::can_cut() const {
    return !uncut_.empty() &&
           (unacknowledged_.empty() || next_segment_ - unacknowledged_.begin()->first < kSegmentWindow);
}

Bytes StreamSender::cut(std::size_t size) {
    Bytes segment;
    while (segment.size() < size && !uncut_.empty()) {
        const ByteView rest = ByteView(*uncut_.front()).subspan(cut_from_front_);
        const std::size_t count = std::min(rest.size(), size - segment.size());
        put(segment, rest.first(count));
        cut_from_front_ += count;
        if (count == rest.size()) {
            uncut_.pop_front();
            cut_from_front_ = 0;
        }
    }
    return segment;
}

void StreamReceiver::receive(std::uint16_t short_number, ByteView segment, std::vector<Bytes>& messages) {
    const auto ahead = static_cast<std::uint16_t>(short_number - next_segment_);
    if (ahead >= kSegmentWindow) {
        return;  // A repeat of one already consumed.
    }
    early_.try_emplace(next_segment_ + ahead, segment.begin(), segment.end());
    while (const auto node = early_.extract(next_segment_)) {
        ++next_segment_;
        consume(node.mapped(), messages);
    }
}

double StreamReceiver::progress() const {
    return length_complete_ ? static_cast<double>(message_.size()) / static_cast<double>(length_) : 0;
}

void StreamReceiver::consume(ByteView bytes, std::vector<Bytes>& messages) {
    WireReader in(bytes);
    while (!in.rest().empty()) {
        if (length_complete_) {
            put(message_, in.take(std::min(in.rest().size(), static_cast<std::size_t>(length_) - message_.size())));
        } else {
            const auto digit = in.get<std::uint8_t>();
            length_ |= std::uint64_t{digit & 0x7fU} << length_shift_;
            length_shift_ += 7;
            length_complete_ = digit < kMoreDigits;
            if (length_ > max_message_bytes_ || length_shift_ > kMaxLengthBits) {
                throw InputError("a message is over the limit of " + std::to_string(max_message_bytes_) + " bytes");
            }
        }
        if (length_complete_ && message_.size() == length_) {
            messages.push_back(std::exchange(message_, {}));
            length_ = length_shift_ = 0;
            length_complete_ = false;
        }
    }
}

}  // namespace crumple::protocol
