#pragma once

#include <optional>

#include "protocol/transport/datagram.h"

namespace crumple::protocol {

/// Paces a sender, and finds the rate that its path can bear.
///
/// It backs off when round trips lengthen, which means that a queue is filling. Loss counts only when it is heavy,
/// because radio links lose packets at any rate and slowing down would not help them.
class SendRate {
public:
    /// In bytes a second.
    static constexpr double kMinRate = 8'000;
    static constexpr double kInitialRate = 250'000;
    static constexpr double kMaxRate = 4'000'000;

    explicit SendRate(Time now) : refilled_(now), period_start_(now), base_since_(now) {}

    void update(Time now);
    /// A packet may overdraw the allowance, so that one of any size can always go in the end.
    bool may_send() const { return allowance_ > 0; }

    void on_sent(std::size_t bytes);
    void on_acknowledged(std::size_t bytes);
    void on_lost();
    void on_round_trip(Duration sample);

    double bytes_per_second() const { return rate_; }
    /// The share of recent packets that were lost.
    double loss() const { return loss_; }

private:
    void end_period(Time now);
    void notice_longer_path(bool queueing);
    void track_base_round_trip(Time now);

    double rate_ = kInitialRate;
    double allowance_ = 8 * kMaxDatagramBytes;
    double loss_ = 0;
    Time refilled_;

    Time period_start_;
    bool period_was_limited_ = false;
    bool period_had_loss_ = false;
    std::size_t period_delivered_bytes_ = 0;
    std::optional<Duration> period_round_trip_;

    /// The shortest round trips of this span of time and the one before, so that a change of route is learnt.
    Time base_since_;
    Duration base_ = Duration::max();
    Duration previous_base_ = Duration::max();
    /// For how many periods the round trip has stayed long and steady at the lowest rate, and how long it was.
    int plateau_periods_ = 0;
    Duration plateau_{};
};

}  // namespace crumple::protocol
