#include "client/playback/log_index.h"

#include <algorithm>
#include <map>

#include "protocol/replication/real_numbers.h"

namespace crumple::client {
namespace {

constexpr double kHardContactSpeed = 8;
/// A damaged or forged log could otherwise fill memory.
constexpr std::size_t kMaxTimelineEvents = 1'000'000;

/// Nothing for an event that befalls no entity, or that comes in every tick.
template <class Happening>
std::optional<TimelineEvent> timeline_event(const Happening& happening) {
    if constexpr (std::is_same_v<Happening, sim::ContactEvent>) {
        if (protocol::real(happening.speed) < kHardContactSpeed) return std::nullopt;
        return TimelineEvent{.type = Happening::kEventType,
                             .entity = static_cast<std::uint32_t>(happening.a),
                             .position = protocol::real(happening.point)};
    } else if constexpr (!requires { Happening::kEventType; }) {
        return std::visit([](const auto& inner) { return timeline_event(inner); }, happening);
    } else if constexpr (requires { happening.entity; } && !std::is_same_v<Happening, sim::SustainedContactEvent>) {
        TimelineEvent event{.type = Happening::kEventType, .entity = static_cast<std::uint32_t>(happening.entity)};
        if constexpr (requires { happening.point; }) event.position = protocol::real(happening.point);
        return event;
    } else {
        return std::nullopt;
    }
}

class TimelineBuilder {
public:
    TimelineBuilder(std::vector<TimelineEvent>& events, const protocol::LogReader& reader)
        : events_(events), merged_ticks_(reader.header().settings.tick_rate / 2) {
        learn_names(reader.structure().whole());
    }

    void add(const protocol::TrackStep& step, sim::Tick tick) {
        learn_names(step.changes);
        for (const sim::Event& recorded : step.events) {
            std::optional<TimelineEvent> event = timeline_event(recorded.what);
            if (!event || events_.size() == kMaxTimelineEvents) continue;
            const auto [latest, is_first] = latest_.try_emplace({event->type, event->entity});
            if (!is_first && tick - events_[latest->second].tick <= merged_ticks_) {
                ++events_[latest->second].count;
                continue;
            }
            latest->second = events_.size();
            event->tick = tick;
            event->entity_name = names_[event->entity];
            events_.push_back(std::move(*event));
        }
    }

private:
    void learn_names(const sim::StructureDelta& delta) {
        for (const sim::EntityRecord& record : delta.entities) {
            names_[static_cast<std::uint32_t>(record.id)] = record.def.name;
        }
    }

    std::vector<TimelineEvent>& events_;
    sim::Tick merged_ticks_;
    std::map<std::uint32_t, std::string> names_;
    /// For each type and entity, the place of its latest event.
    std::map<std::pair<std::string_view, std::uint32_t>, std::size_t> latest_;
};

}  // namespace

LogIndex::LogIndex(protocol::LogReader& reader)
    : first_tick(reader.tick()), last_tick(reader.tick()), bookmarks{reader.bookmark()} {
    TimelineBuilder timeline(events, reader);
    try {
        while (reader.advance()) {
            last_tick = reader.tick();
            timeline.add(reader.last_step(), last_tick);
            if (reader.has_snapshot()) bookmarks.push_back(reader.bookmark());
        }
        if (reader.is_cut_off()) warning = "it is cut off (truncated, or still being written)";
    } catch (const protocol::DamagedLog& damage) {
        warning = damage.what();
    }
}

const protocol::LogReader::Bookmark& LogIndex::bookmark_before(sim::Tick tick) const {
    return *std::prev(std::ranges::upper_bound(bookmarks, tick, {}, &protocol::LogReader::Bookmark::tick));
}

}  // namespace crumple::client
