#include "client/connection/render_clock.h"

#include <algorithm>
#include <cmath>

namespace crumple::client {
namespace {

constexpr int kFramesAveraged = 20;
/// Enough to ride out one lost frame.
constexpr double kFramesOfDelay = 2.25;
constexpr double kMaxJitterSeconds = 0.1;
/// Past this, a silent server's world stands still rather than drifting off.
constexpr double kMaxGuessSeconds = 0.25;
/// Further behind than this, the clock jumps: one cut is less distracting than seconds of fast motion.
constexpr double kMaxLagSeconds = 0.3;
constexpr double kCorrectionSeconds = 0.5;
constexpr double kSlowest = 0.5;
constexpr double kFastest = 1.1;

}  // namespace

double follow_clock(double tick, double wanted, double step, double tick_rate) {
    const double lag_seconds = (wanted - tick - step) / tick_rate;
    const double speed = std::clamp(1 + lag_seconds / kCorrectionSeconds, kSlowest, kFastest);
    return lag_seconds > kMaxLagSeconds ? wanted : tick + step * speed;
}

RenderClock::RenderClock(const protocol::MotionRules& rules, sim::Tick first_tick, protocol::Time now)
    : tick_rate_(rules.tick_rate()),
      frame_interval_(rules.frame_interval()),
      started_(now),
      shown_(static_cast<double>(first_tick)),
      newest_(shown_),
      offset_(shown_) {}

void RenderClock::on_frame(sim::Tick tick, protocol::Time now) {
    newest_ = std::max(newest_, static_cast<double>(tick));
    const double surprise = static_cast<double>(tick) - ticks_at(now) - offset_;
    // The first frame replaces the guess made from the state, which took longer to come.
    frames_ = std::min(frames_ + 1, kFramesAveraged);
    offset_ += surprise / frames_;
    if (frames_ > 1) {
        jitter_ += (std::min(std::abs(surprise), kMaxJitterSeconds * tick_rate_) - jitter_) / frames_;
    }
}

void RenderClock::advance(protocol::Time now) {
    const double local = ticks_at(now);
    const double step = local - advanced_at_;
    advanced_at_ = local;

    const double wanted = local + offset_ - kFramesOfDelay * frame_interval_ - 2 * jitter_;
    shown_ = std::min(follow_clock(shown_, wanted, step, tick_rate_), newest_ + kMaxGuessSeconds * tick_rate_);
}

}  // namespace crumple::client
