#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crumple/playback.h"

namespace crumple::viewer {

/// Such as "shot ann by bob x 3".
std::string describe(const TimelineEvent& event);

/// Those of a replay's events whose descriptions have all of some words.
class EventSearch {
public:
    /// The events must outlive it. It searches again only if the words have changed.
    void look_for(std::string_view words, std::span<const TimelineEvent> events);

    /// In order of tick.
    std::span<const TimelineEvent* const> found() const { return found_; }
    /// The nearest that is after the tick, or before it. Null if there is none.
    const TimelineEvent* after(double tick) const;
    const TimelineEvent* before(double tick) const;

private:
    std::optional<std::string> words_;
    std::vector<const TimelineEvent*> found_;
};

}  // namespace crumple::viewer
