#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "protocol/transport/datagram.h"

namespace crumple::server {

/// Chooses a session's cap on breaks: it halves while ticks start late and things break, and doubles once they are
/// punctual again. The choice goes into the world as a command, so a log replays without the clock.
class BreakGovernor {
public:
    static constexpr std::uint32_t kHighest = 64;
    static constexpr std::uint32_t kLowest = 4;
    /// Well over a timer's jitter, and well under the time after which the clock lets ticks go.
    static constexpr protocol::Duration kLate = std::chrono::milliseconds(30);

    explicit BreakGovernor(int tick_rate) : tick_rate_(tick_rate), since_break_(tick_rate), since_change_(tick_rate) {}

    /// Once before each tick, with the cap in force (0 for none), how late the tick starts, and the breaks so far.
    /// Returns a new cap, if there is to be one.
    std::optional<std::uint32_t> next_cap(std::uint32_t cap, protocol::Duration lateness, std::uint64_t breaks) {
        const auto count = [this](int& ticks, bool restart) { ticks = restart ? 0 : std::min(ticks + 1, tick_rate_); };
        count(since_break_, breaks != breaks_);
        breaks_ = breaks;
        // A cap does nothing for a session that is late for another reason.
        const bool is_strained = lateness >= kLate && since_break_ < tick_rate_;
        count(since_strain_, is_strained);
        count(since_change_, false);

        std::uint32_t wanted = cap;
        if (is_strained && since_change_ >= tick_rate_ / 10) {
            wanted = cap == 0 ? kHighest : std::clamp(cap / 2, std::min(cap, kLowest), kHighest);
        } else if (cap != 0 && std::min(since_strain_, since_change_) >= tick_rate_ / 2) {
            wanted = cap >= kHighest ? 0 : cap * 2;
        }
        if (wanted == cap) return std::nullopt;
        since_change_ = 0;
        return wanted;
    }

private:
    int tick_rate_;
    std::uint64_t breaks_ = 0;
    /// In ticks, up to a second.
    int since_break_;
    int since_change_;
    int since_strain_ = 0;
};

}  // namespace crumple::server
