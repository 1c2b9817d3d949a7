#pragma once

#include <algorithm>

#include "protocol/replication/messages.h"
#include "protocol/transport/datagram.h"

namespace crumple::protocol {

/// Holds a client to GameMessage::kMaxPerSecond by when it can have sent its messages, and not by when they arrive.
/// It is a token bucket. What overflows while the path is down is kept for the backlog that follows.
class MessageAllowance {
public:
    explicit MessageAllowance(Time now) : earned_until_(now) {}

    /// `was_path_down` is of the time since the last call.
    void earn(Time now, bool was_path_down) {
        if (now <= earned_until_) {
            return;
        }
        bucket_ += in_seconds(now - earned_until_) * kBurst;
        earned_until_ = now;
        if (was_path_down) {
            backlog_ = std::min(backlog_ + std::max(bucket_ - kBurst, 0.0), kBurst * in_seconds(kLongestOutage));
            last_down_ = now;
        } else if (now - last_down_ > kTimeToCatchUp) {
            backlog_ = 0;
        }
        bucket_ = std::min(bucket_, kBurst);
    }

    /// Returns whether another message is allowed.
    bool spend() {
        double& source = bucket_ >= 1 ? bucket_ : backlog_;
        const bool is_allowed = source >= 1;
        source -= is_allowed ? 1 : 0;
        return is_allowed;
    }

private:
    static constexpr double kBurst = GameMessage::kMaxPerSecond;
    /// The longest for which a client's place is kept.
    static constexpr Duration kLongestOutage = std::chrono::minutes(4);
    static constexpr Duration kTimeToCatchUp = std::chrono::minutes(1);

    double bucket_ = kBurst;
    double backlog_ = 0;
    Time earned_until_;
    Time last_down_;
};

}  // namespace crumple::protocol
