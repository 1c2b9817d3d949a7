#include "protocol/replication/asset_sender.h"

#include "crumple/error.h"

namespace crumple::protocol {
namespace {

/// Enough to keep the link's window full.
constexpr std::size_t kQueuedWhileJoining = std::size_t{768} << 10U;
/// A break waits behind this much at most.
constexpr std::size_t kQueuedWhilePlaying = std::size_t{16} << 10U;

}  // namespace

void AssetSender::receive(const AssetRequest& request) {
    if (request.count > offered_ - answered_ || request.wanted.size() != (std::size_t{request.count} + 7) / 8) {
        throw InputError("it asks for an asset that was not offered");
    }
    for (std::size_t i = 0; i < request.count; ++i) {
        if ((request.wanted[i / 8] >> (i % 8) & 1) != 0) wanted_.push_back(answered_ + i);
    }
    answered_ += request.count;
}

void AssetSender::send(const AssetShelf& shelf, Link& link) {
    for (auto next = shelf.announcements().lower_bound(announced_); next != shelf.announcements().end(); ++next) {
        link.send_message(next->second.message);
        offered_ = next->second.blobs_offered;
        announced_ = next->first + 1;
    }
    is_downloading_ = !wanted_.empty() || (is_downloading_ && link.pending_message_bytes() > kMaxPayloadBytes);
    while (!wanted_.empty() && link.pending_message_bytes() < (is_ready_ ? kQueuedWhilePlaying : kQueuedWhileJoining)) {
        const std::vector<SharedBytes>& parts = shelf.parts_of(wanted_.front());
        if (parts_sent_ < parts.size()) link.send_message(parts[parts_sent_++]);
        if (parts_sent_ < parts.size()) continue;
        wanted_.pop_front();
        parts_sent_ = 0;
    }
    is_ready_ = is_ready_ || (answered_ == offered_ && wanted_.empty());
}

}  // namespace crumple::protocol
