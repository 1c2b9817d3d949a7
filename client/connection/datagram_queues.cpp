#include "client/connection/datagram_queues.h"

#include <utility>

namespace crumple::client {

void DatagramQueues::send(protocol::Datagram datagram) {
    server_ = datagram.to;
    if (outgoing_.size() == kMaxQueued) outgoing_.pop_front();
    outgoing_.push_back(std::move(datagram));
}

std::optional<protocol::Datagram> DatagramQueues::receive() {
    if (incoming_.empty()) return std::nullopt;
    protocol::Datagram datagram{.from = server_, .bytes = std::move(incoming_.front())};
    incoming_.pop_front();
    return datagram;
}

bool DatagramQueues::deliver(protocol::ByteView bytes) {
    if (bytes.empty() || bytes.size() > protocol::kMaxDatagramBytes || incoming_.size() == kMaxQueued) return false;
    incoming_.emplace_back(bytes.begin(), bytes.end());
    return true;
}

std::span<const OutgoingDatagram> DatagramQueues::take(std::size_t limit) {
    taken_.clear();
    for (; taken_.size() < limit && !outgoing_.empty(); outgoing_.pop_front()) {
        protocol::Datagram& next = outgoing_.front();
        taken_.push_back({std::move(next.bytes), protocol::host_text(next.to), next.to.port});
    }
    return taken_;
}

}  // namespace crumple::client
