#include "protocol/transport/send_rate.h"

#include <algorithm>
#include <utility>

namespace crumple::protocol {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPeriod = 200ms;
constexpr Duration kBaseSpan = 15s;
constexpr Duration kTolerableQueue = 80ms;
/// The allowance saved up while idle, which is the longest burst.
constexpr double kBurstSeconds = 0.04;
constexpr double kLossSmoothing = 1.0 / 64;
constexpr double kLossThatStopsGrowth = 0.2;
constexpr double kLossThatBacksOff = 0.45;
constexpr double kGrowth = 1.6;
constexpr double kBackOff = 0.8;
constexpr int kPeriodsOfPlateau = 4;
constexpr Duration kPlateauWidth = 30ms;

}  // namespace

void SendRate::update(Time now) {
    const double burst = std::max(rate_ * kBurstSeconds, 2.0 * kMaxDatagramBytes);
    allowance_ = std::min(allowance_ + rate_ * in_seconds(now - refilled_), burst);
    refilled_ = now;
    if (now - period_start_ >= kPeriod) {
        end_period(now);
    }
}

void SendRate::on_sent(std::size_t bytes) {
    allowance_ -= static_cast<double>(bytes);
    period_was_limited_ |= !may_send();
}

void SendRate::on_acknowledged(std::size_t bytes) {
    period_delivered_bytes_ += bytes;
    loss_ -= loss_ * kLossSmoothing;
}

void SendRate::on_lost() {
    period_had_loss_ = true;
    loss_ += (1 - loss_) * kLossSmoothing;
}

void SendRate::on_round_trip(Duration sample) {
    period_round_trip_ = std::min(period_round_trip_.value_or(sample), sample);
    base_ = std::min(base_, sample);
}

void SendRate::end_period(Time now) {
    const double delivered = static_cast<double>(period_delivered_bytes_) / in_seconds(now - period_start_);
    const bool queueing = period_round_trip_ && *period_round_trip_ - std::min(base_, previous_base_) > kTolerableQueue;
    if (queueing || (period_had_loss_ && loss_ > kLossThatBacksOff)) {
        // What got through says how wide the path is. Staying under that drains the queue.
        rate_ = std::min(rate_, delivered * kBackOff);
    } else if (period_was_limited_ && (!period_had_loss_ || loss_ < kLossThatStopsGrowth)) {
        rate_ = std::max(rate_, std::min(rate_, delivered) * kGrowth);
    }
    rate_ = std::clamp(rate_, kMinRate, kMaxRate);

    notice_longer_path(queueing);
    track_base_round_trip(now);
    period_start_ = now;
    period_was_limited_ = period_had_loss_ = false;
    period_delivered_bytes_ = 0;
    period_round_trip_.reset();
}

// A queue of this sender's making would shrink at the lowest rate, or else grow. A delay that does neither is the
// path's.
void SendRate::notice_longer_path(bool queueing) {
    if (!queueing || rate_ > kMinRate) {
        plateau_periods_ = 0;
    } else if (plateau_periods_ == 0 || std::chrono::abs(*period_round_trip_ - plateau_) > kPlateauWidth) {
        plateau_periods_ = 1;
        plateau_ = *period_round_trip_;
    } else if (++plateau_periods_ == kPeriodsOfPlateau) {
        base_ = previous_base_ = plateau_;
    }
}

void SendRate::track_base_round_trip(Time now) {
    if (now - base_since_ >= kBaseSpan) {
        previous_base_ = std::exchange(base_, Duration::max());
        base_since_ = now;
    }
}

}  // namespace crumple::protocol
