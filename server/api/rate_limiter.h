#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "protocol/transport/datagram.h"

namespace crumple::server {

/// Allows each address so many requests a second, and a burst. Any thread may use it.
class RateLimiter {
public:
    static constexpr protocol::Duration kBurst = std::chrono::seconds(5);

    explicit RateLimiter(double per_second) : cost_(protocol::from_seconds(1 / per_second)) {}

    bool allows(const std::string& address, protocol::Time now) {
        const std::lock_guard lock(mutex_);
        protocol::Time& paid_until = paid_until_[std::hash<std::string>{}(address) % paid_until_.size()];
        const protocol::Time after = std::max(paid_until, now) + cost_;
        const bool is_allowed = after <= now + kBurst;
        paid_until = is_allowed ? after : paid_until;
        return is_allowed;
    }

private:
    protocol::Duration cost_;
    std::mutex mutex_;
    /// Addresses share these, so that no number of them can take more memory.
    std::vector<protocol::Time> paid_until_ = std::vector<protocol::Time>(16'384);
};

}  // namespace crumple::server
