#include "server/rules/event_log.h"

#include <algorithm>

namespace crumple::server {

void EventLog::append(std::vector<std::string> events, Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    for (std::string& event : events) {
        bytes_ += event.size();
        events_.push_back({std::move(event), now});
    }
    const bool is_read = last_read_ && now - *last_read_ < kTimeToRead;
    for (; bytes_ > kMaxBytes; ++first_) {
        if (is_read && bytes_ <= kMaxBytesWhileRead && now - events_.front().time < kTimeToRead) break;
        bytes_ -= events_.front().json.size();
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
    const std::lock_guard lock(mutex_);
    last_read_ = Clock::now();
    const bool is_held = number + 1 >= first_ && number + 1 <= first_ + events_.size();
    const std::size_t begin = is_held ? number + 1 - first_ : 0;
    const std::size_t end = std::min(events_.size(), begin + kMostAtOnce);
    Batch batch{first_ + begin, {}, closed_ && end == events_.size()};
    for (std::size_t index = begin; index < end; ++index) batch.events.push_back(events_[index].json);
    return batch;
}

}  // namespace crumple::server
