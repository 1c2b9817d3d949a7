#include "client/playback/log_index.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "protocol/replication/real_numbers.h"

namespace crumple::client {
namespace {

constexpr double kHardContactSpeed = 8;
/// A damaged or forged log could otherwise fill memory.
constexpr std::size_t kMaxTimelineEvents = 1'000'000;

static_assert(TimelineEvent::kNoEntity == static_cast<std::uint32_t>(sim::EntityId::kNone));

/// A TimelineEvent before its entities have been named.
struct Moment {
    std::string_view type;
    sim::EntityId entity = sim::EntityId::kNone;
    sim::EntityId by = sim::EntityId::kNone;
    std::optional<sim::WorldPoint> point;
};

/// Nothing for an answer to a query, or for an event that comes in every tick.
template <class Happening>
std::optional<Moment> moment_of(const Happening& happening) {
    if constexpr (std::is_same_v<Happening, sim::ContactEvent>) {
        if (protocol::real(happening.speed) < kHardContactSpeed) return std::nullopt;
        return Moment{.type = Happening::kEventType, .entity = happening.a, .point = happening.point};
    } else if constexpr (std::is_same_v<Happening, sim::ShotEvent>) {
        return Moment{Happening::kEventType, happening.hit, happening.by, happening.point};
    } else if constexpr (std::is_same_v<Happening, sim::ExplosionEvent>) {
        return Moment{.type = Happening::kEventType, .by = happening.by, .point = happening.position};
    } else if constexpr (!requires { Happening::kEventType; }) {
        return std::visit([](const auto& inner) { return moment_of(inner); }, happening);
    } else if constexpr (requires { happening.entity; } && !std::is_same_v<Happening, sim::SustainedContactEvent>) {
        Moment moment{Happening::kEventType, happening.entity};
        if constexpr (requires { happening.point; }) moment.point = happening.point;
        if constexpr (requires { happening.by; }) moment.by = happening.by;
        if constexpr (requires { happening.cause.by; }) moment.by = happening.cause.by;
        return moment;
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

    void add_step(const protocol::LogReader& reader) {
        constexpr auto kNoteTypes = std::to_array<std::string_view>({"join", "leave", "seat", "message"});
        learn_names(reader.last_step().changes);
        for (const protocol::PlayerNote& note : reader.game_record().players) {
            if (note.kind == protocol::PlayerNote::Kind::kSent) continue;
            const auto seat = ids_.find(note.seat);
            add({kNoteTypes.at(static_cast<std::size_t>(note.kind)),
                 seat != ids_.end() ? seat->second : sim::EntityId::kNone},
                note.name.empty() ? note.id : note.name, reader.tick());
        }
        for (const sim::Event& recorded : reader.last_step().events) {
            if (const std::optional<Moment> moment = moment_of(recorded.what))
                add(*moment, names_[moment->by], reader.tick());
        }
    }

private:
    void add(const Moment& moment, const std::string& by, sim::Tick tick) {
        if (events_.size() == kMaxTimelineEvents) return;
        const auto [latest, is_first] = latest_.try_emplace({moment.type, moment.entity, by});
        if (!is_first && tick - events_[latest->second].tick <= merged_ticks_) {
            ++events_[latest->second].count;
            return;
        }
        latest->second = events_.size();
        events_.push_back({.tick = tick,
                           .type = moment.type,
                           .entity = static_cast<std::uint32_t>(moment.entity),
                           .entity_name = names_[moment.entity],
                           .by = by});
        if (moment.point) events_.back().position = protocol::real(*moment.point);
    }

    void learn_names(const sim::StructureDelta& delta) {
        for (const sim::EntityRecord& record : delta.entities) {
            names_[record.id] = record.def.name;
            ids_[record.def.name] = record.id;
        }
    }

    std::vector<TimelineEvent>& events_;
    sim::Tick merged_ticks_;
    std::map<sim::EntityId, std::string> names_;
    std::map<std::string, sim::EntityId> ids_;
    /// For each type, entity and cause, the place of its latest event.
    std::map<std::tuple<std::string_view, sim::EntityId, std::string>, std::size_t> latest_;
};

}  // namespace

LogIndex::LogIndex(protocol::LogReader& reader)
    : first_tick(reader.tick()), last_tick(reader.tick()), bookmarks{reader.bookmark()} {
    TimelineBuilder timeline(events, reader);
    try {
        while (reader.advance()) {
            last_tick = reader.tick();
            timeline.add_step(reader);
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
