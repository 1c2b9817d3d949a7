#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

namespace crumple::server {

/// A session's latest events, as JSON objects, numbered. Any thread may use it, and no reader can hold up the writer.
class EventLog {
public:
    static constexpr std::size_t kMaxBytes = 2 << 20;

    struct Batch {
        /// The number of the first event here, or of the next to come. Anything but the one asked for means a gap.
        std::uint64_t first = 0;
        std::vector<std::string> events;
        /// None will follow these.
        bool is_last = false;
    };

    explicit EventLog(std::uint64_t first = 1) : first_(first) {}

    void append(std::vector<std::string> events);
    void close();

    /// The number of the newest event.
    std::uint64_t latest() const;
    /// Waits, if there is nothing to report yet.
    Batch read_after(std::uint64_t number, std::chrono::milliseconds timeout) const;

private:
    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    std::deque<std::string> events_;
    std::uint64_t first_;
    std::size_t bytes_ = 0;
    bool closed_ = false;
};

}  // namespace crumple::server
