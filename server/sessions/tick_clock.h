#pragma once

#include <cstdint>

#include "protocol/transport/datagram.h"

namespace crumple::server {

/// Says when ticks are due, without drift. After a stall it catches up a few ticks and lets the rest of the time go,
/// so that players see a pause and never a burst of fast motion.
class TickClock {
public:
    static constexpr protocol::Duration kMaxCatchUp = std::chrono::milliseconds(100);

    TickClock(int tick_rate, protocol::Time start) : tick_rate_(tick_rate), origin_(start) {}

    protocol::Time next() const { return origin_ + protocol::Duration((ticks_ + 1) * 1'000'000 / tick_rate_); }

    /// Returns whether a tick is due, and counts it if so.
    bool take(protocol::Time now) {
        if (now < next()) {
            return false;
        }
        if (const protocol::Duration excess = now - next() - kMaxCatchUp; excess.count() > 0) {
            origin_ += excess;
            time_lost_ += excess;
        }
        ++ticks_;
        return true;
    }

    protocol::Duration time_lost() const { return time_lost_; }

private:
    int tick_rate_;
    protocol::Time origin_;
    std::int64_t ticks_ = 0;
    protocol::Duration time_lost_{};
};

}  // namespace crumple::server
