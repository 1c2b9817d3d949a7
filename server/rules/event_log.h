#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace crumple::server {

/// A session's latest events, as JSON objects, numbered. Any thread may use it, and no reader can hold up the writer.
class EventLog {
public:
    using Clock = std::chrono::steady_clock;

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
    void append(std::vector<std::string> events, Clock::time_point now = Clock::now());
    void close();

    /// The number of the newest event. Whoever asks counts as a reader, since they may go on from it.
    std::uint64_t latest() const;
    Batch read_after(std::uint64_t number) const;

private:
    struct Entry {
        std::string json;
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
