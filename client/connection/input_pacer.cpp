#include "client/connection/input_pacer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "client/connection/render_clock.h"

namespace crumple::client {
namespace {

using namespace std::chrono_literals;

/// Input may change no faster than the first. It is sent when it does, and repeated at the second.
constexpr protocol::Duration kLeastChangeInterval = 10ms;
constexpr protocol::Duration kInputRepeatInterval = 30ms;
/// Two seconds' worth at the least.
constexpr std::size_t kChangesRemembered = 200;

}  // namespace

InputPacer::InputPacer(int tick_rate, sim::Tick first_tick, protocol::Time now)
    : tick_rate_(tick_rate),
      started_(now),
      lead_(static_cast<double>(first_tick)),
      tick_(lead_),
      decided_(first_tick) {}

void InputPacer::on_lead(std::uint16_t lead, sim::Tick tick, protocol::Time now) {
    // Only the low bits are sent. The whole is the one that puts this clock nearest to the server's.
    const double level = static_cast<double>(tick) - local_ticks(now);
    lead_ = level + std::remainder(lead / protocol::kClockSteps - level, protocol::kClockPeriod);
    if (!std::exchange(has_lead_, true)) {
        tick_ = std::max(tick_, updated_at_ + lead_);
    }
}

protocol::Link::Frame InputPacer::update(const protocol::PlayerInput& wanted, std::optional<double> seen_tick,
                                         double shown_tick, protocol::Time now) {
    const double local = local_ticks(now);
    tick_ = follow_clock(tick_, local + lead_, local - std::exchange(updated_at_, local), tick_rate_);
    const auto step = static_cast<sim::Tick>(tick_);
    const bool is_new_step = std::exchange(decided_, step) != step;
    if (is_new_step && now - last_change_ >= kLeastChangeInterval && sender_.set(step, wanted, seen_tick)) {
        last_change_ = now;
        history_.push_back({step, wanted});
        if (history_.size() > kChangesRemembered) {
            history_.pop_front();
        }
    } else if (now - last_frame_ < kInputRepeatInterval) {
        return {};
    }
    last_frame_ = now;
    return {sender_.newest(), sender_.encode({local, step, shown_tick + static_cast<double>(step) - tick_})};
}

const protocol::PlayerInput& InputPacer::input_at(sim::Tick tick) const {
    const auto later = std::ranges::upper_bound(history_, tick, {}, &protocol::InputChange::tick);
    return (later == history_.begin() ? later : later - 1)->input;
}

}  // namespace crumple::client
