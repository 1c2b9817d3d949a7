#pragma once

#include <algorithm>
#include <vector>

#include "protocol/transport/crypto.h"
#include "protocol/transport/datagram.h"

namespace crumple::protocol {

/// Allows each network so many actions a second, and a burst.
class RateLimiter {
public:
    static constexpr Duration kBurst = std::chrono::seconds(5);

    explicit RateLimiter(double per_second) : cost_(from_seconds(1 / per_second)) {}

    /// Counts the action if it is allowed. A network has a separate allowance for each `subject`.
    bool allows(const Address& from, Time now, ByteView subject = {}) {
        if (is_spent(from, now, subject)) return false;
        Time& paid_until = paid_until_[slot(from, subject)];
        paid_until = std::max(paid_until, now) + cost_;
        return true;
    }

    bool is_spent(const Address& from, Time now, ByteView subject = {}) const {
        return std::max(paid_until_[slot(from, subject)], now) + cost_ > now + kBurst;
    }

private:
    std::size_t slot(const Address& from, ByteView subject) const {
        const Address network = network_of(from);
        Bytes text(network.octets.begin(), network.octets.end());
        text.insert(text.end(), subject.begin(), subject.end());
        const Key hash = keyed_hash(text, salt_);
        return (hash[0] + (std::size_t{hash[1]} << 8U)) % paid_until_.size();
    }

    Duration cost_;
    /// So that nobody can choose an address that shares another's slot.
    Key salt_ = random_key();
    /// Networks share these, so that no number of them can take more memory.
    std::vector<Time> paid_until_ = std::vector<Time>(16'384);
};

}  // namespace crumple::protocol
