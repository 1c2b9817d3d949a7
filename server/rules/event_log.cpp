#include "server/rules/event_log.h"

#include <algorithm>

namespace crumple::server {

void EventLog::append(std::vector<std::string> events) {
    if (events.empty()) return;
    const std::lock_guard lock(mutex_);
    for (std::string& event : events) {
        bytes_ += event.size();
        events_.push_back(std::move(event));
    }
    for (; bytes_ > kMaxBytes; ++first_) {
        bytes_ -= events_.front().size();
        events_.pop_front();
    }
    changed_.notify_all();
}

void EventLog::close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
}

std::uint64_t EventLog::latest() const {
    const std::lock_guard lock(mutex_);
    return first_ + events_.size() - 1;
}

EventLog::Batch EventLog::read_after(std::uint64_t number, std::chrono::milliseconds timeout) const {
    // Few enough that copying them does not keep a tick waiting for the lock.
    constexpr std::size_t kMostAtOnce = 256;
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [&] { return closed_ || number + 1 != first_ + events_.size(); });
    const bool is_held = number + 1 >= first_ && number + 1 <= first_ + events_.size();
    const std::size_t begin = is_held ? number + 1 - first_ : 0;
    const std::size_t end = std::min(events_.size(), begin + kMostAtOnce);
    const auto at = [&](std::size_t index) { return events_.begin() + static_cast<std::ptrdiff_t>(index); };
    return {first_ + begin, {at(begin), at(end)}, closed_ && end == events_.size()};
}

}  // namespace crumple::server
