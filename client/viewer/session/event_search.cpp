#include "client/viewer/session/event_search.h"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace crumple::viewer {
namespace {

double tick_of_event(const TimelineEvent* event) { return static_cast<double>(event->tick); }

}  // namespace

std::string describe(const TimelineEvent& event) {
    std::string text(event.type);
    if (!event.entity_name.empty()) text.append(" ").append(event.entity_name);
    if (!event.by.empty()) text.append(" by ").append(event.by);
    if (event.count > 1) text.append(" x ").append(std::to_string(event.count));
    return text;
}

void EventSearch::look_for(std::string_view words, std::span<const TimelineEvent> events) {
    if (words_ == words) return;
    std::istringstream stream(words_.emplace(words));
    const std::vector<std::string> wanted{std::istream_iterator<std::string>(stream), {}};
    found_.clear();
    for (const TimelineEvent& event : events) {
        const std::string text = describe(event);
        if (std::ranges::all_of(wanted, [&](const std::string& word) { return text.find(word) != std::string::npos; }))
            found_.push_back(&event);
    }
}

const TimelineEvent* EventSearch::after(double tick) const {
    const auto next = std::ranges::upper_bound(found_, tick, {}, tick_of_event);
    return next != found_.end() ? *next : nullptr;
}

const TimelineEvent* EventSearch::before(double tick) const {
    const auto next = std::ranges::lower_bound(found_, tick, {}, tick_of_event);
    return next != found_.begin() ? *std::prev(next) : nullptr;
}

}  // namespace crumple::viewer
