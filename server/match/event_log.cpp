#include "server/match/event_log.h"

#include <algorithm>

namespace crumple::server {

void EventLog::append(std::span<const GameEvent> events, std::size_t text_bytes, Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    for (const GameEvent& event : events) {
        events_.push_back({event, kBytesOfEvent + text_bytes / events.size(), now});
        bytes_ += events_.back().bytes;
    }
    const bool is_read = last_read_ && now - *last_read_ < kTimeToRead;
    for (; bytes_ > kMaxBytes; ++first_) {
        if (is_read && bytes_ <= kMaxBytesWhileRead && now - events_.front().time < kTimeToRead) break;
        bytes_ -= events_.front().bytes;
        events_.pop_front();
    }
}

void EventLog::close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
}

std::uint64_t EventLog::latest() const {
    const std::lock_guard lock(mutex_);
    last_read_ = Clock::now();
    return first_ + events_.size() - 1;
}

EventLog::Batch EventLog::read_after(std::uint64_t number) const {
    // Few enough that copying them does not keep a tick waiting for the lock.
    constexpr std::size_t kMostAtOnce = 256;
    std::unique_lock lock(mutex_);
    last_read_ = Clock::now();
    const bool is_held = number + 1 >= first_ && number + 1 <= first_ + events_.size();
    const std::size_t begin = is_held ? number + 1 - first_ : 0;
    const std::size_t end = std::min(events_.size(), begin + kMostAtOnce);
    Batch batch{first_ + begin, {}, closed_ && end == events_.size()};
    std::vector<GameEvent> copies;
    for (std::size_t index = begin; index < end; ++index) copies.push_back(events_[index].event);
    lock.unlock();
    for (const GameEvent& event : copies) batch.events.push_back(event.json());
    return batch;
}

}  // namespace crumple::server
