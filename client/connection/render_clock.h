#pragma once

#include "protocol/replication/motion_sample.h"
#include "protocol/transport/datagram.h"

namespace crumple::client {

/// A clock's reading after `step` ticks of real time, as it makes for `wanted` by running a little fast or slow.
/// It never runs backwards, and jumps only when it is far behind.
double follow_clock(double tick, double wanted, double step, double tick_rate);

/// Decides which of the server's ticks to show: just far enough back that the frames around it have come.
class RenderClock {
public:
    RenderClock(const protocol::MotionRules& rules, sim::Tick first_tick, protocol::Time now);

    void on_frame(sim::Tick tick, protocol::Time now);
    void advance(protocol::Time now);

    double tick() const { return shown_; }

private:
    double ticks_at(protocol::Time now) const { return protocol::in_seconds(now - started_) * tick_rate_; }

    double tick_rate_;
    double frame_interval_;
    protocol::Time started_;
    double advanced_at_ = 0;
    double shown_;
    double newest_;
    /// A frame's tick less the ticks of local time at its arrival: the mean, and the mean distance from that.
    double offset_;
    double jitter_ = 0;
    int frames_ = 0;
};

}  // namespace crumple::client
