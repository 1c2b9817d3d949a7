#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "crumple/world.h"

namespace crumple::server {

/// A session's latest events, numbered. Any thread may use it, and no reader can hold up the writer. They become JSON
/// on the thread that reads them.
class EventLog {
public:
    using Clock = std::chrono::steady_clock;

    static constexpr std::size_t kBytesOfEvent = 256;
    static constexpr std::size_t kMaxBytes = 2 << 20;
    /// One tick can have more than that. So while anyone reads, an event stays for this long, within a wider limit.
    static constexpr std::chrono::seconds kTimeToRead{30};
    static constexpr std::size_t kMaxBytesWhileRead = 64 << 20;

    struct Batch {
        /// The number of the first event here, or of the next to come. Anything but the one asked for means a gap.
        std::uint64_t first = 0;
        std::vector<std::string> events;
        /// None will follow these.
        bool is_last = false;
    };

    explicit EventLog(std::uint64_t first = 1) : first_(first) {}

    /// It also lets go of old events, so call it with none too.
    /// Each counts for kBytesOfEvent, and for its share of the bytes of text that they hold.
    void append(std::span<const GameEvent> events, std::size_t text_bytes = 0, Clock::time_point now = Clock::now());
    void close();

    /// The number of the newest event. Whoever asks counts as a reader, since they may go on from it.
    std::uint64_t latest() const;
    Batch read_after(std::uint64_t number) const;

private:
    struct Entry {
        GameEvent event;
        std::size_t bytes = 0;
        Clock::time_point time;
    };

    mutable std::mutex mutex_;
    mutable std::optional<Clock::time_point> last_read_;
    std::deque<Entry> events_;
    std::uint64_t first_;
    std::size_t bytes_ = 0;
    bool closed_ = false;
};

}  // namespace crumple::server
