#include "server/replay/divergence.h"

#include <map>
#include <utility>

#include <fmt/core.h>

#include "content/text/text.h"
#include "protocol/codec/reflected.h"
#include "protocol/log/log_reader.h"
#include "sim/world/snapshot.h"
#include "sim/world/world.h"

namespace crumple::server {
namespace {

using protocol::reflect;
using Found = std::optional<Mismatch>;

Found compare(const protocol::Reflected& first, const protocol::Reflected& second, const std::string& prefix = "") {
    const std::optional<protocol::Difference> found = first_difference(first, second);
    if (!found) return std::nullopt;
    const bool needs_dot = !prefix.empty() && !found->path.empty() && !found->path.starts_with('[');
    return Mismatch{
        .field = prefix + (needs_dot ? "." : "") + found->path, .first = found->first, .second = found->second};
}

Found at_tick(sim::Tick tick, Found found) {
    if (found) found->tick = tick;
    return found;
}

Found of_entity(std::string name, Found found) {
    found->entity = std::move(name);
    return found;
}

template <class Key, class Record, class NameOf>
Found compare_records(const std::map<Key, Record>& first, const std::map<Key, Record>& second, const NameOf& name_of) {
    for (const auto& [key, record] : first) {
        const auto other = second.find(key);
        if (other == second.end()) return Mismatch{0, name_of(record), "exists", "true", "false"};
        if (Found found = compare(reflect(record), reflect(other->second))) return of_entity(name_of(record), found);
    }
    for (const auto& [key, record] : second) {
        if (!first.contains(key)) return Mismatch{0, name_of(record), "exists", "false", "true"};
    }
    return std::nullopt;
}

Found compare_structures(const sim::Structure& first, const sim::Structure& second) {
    if (first.checksum() == second.checksum()) return std::nullopt;
    Found found =
        compare_records(first.entities(), second.entities(), [](const auto& entity) { return entity.def.name; });
    // The entities are the same, so either side can name a body.
    if (!found)
        found = compare_records(first.bodies(), second.bodies(), [&](const auto& body) { return first.name_of(body); });
    if (found) return found;
    found = compare_records(first.data(), second.data(), [](const auto& item) { return item.key; });
    if (found)
        found->field = fmt::format("data[{}].{}", content::in_quotes(std::exchange(found->entity, "")), found->field);
    return found;
}

/// The sides are worlds or log readers.
template <class First, class Bodies, class MotionOf>
Found compare_state(const First& first, const sim::Structure& second, const Bodies& bodies,
                    const MotionOf& second_motion) {
    if (Found found = compare_structures(first.structure(), second)) return at_tick(first.tick(), found);
    for (const sim::BodyId id : bodies) {
        const sim::BodyMotion a = first.motion(id);
        const sim::BodyMotion b = second_motion(id);
        if (a == b) continue;
        Found found = of_entity(second.name_of(second.bodies().at(id)), compare(reflect(a), reflect(b)));
        found->rounded = std::is_same_v<First, protocol::LogReader>;
        return at_tick(first.tick(), found);
    }
    return std::nullopt;
}

std::vector<sim::BodyId> all_bodies(const sim::Structure& structure) {
    std::vector<sim::BodyId> ids;
    for (const auto& [id, record] : structure.bodies()) ids.push_back(id);
    return ids;
}

template <class Side>
Found compare_sides(const Side& first, const Side& second) {
    return compare_state(first, second.structure(), all_bodies(second.structure()),
                         [&](sim::BodyId id) { return second.motion(id); });
}

Found compare_events(const protocol::LogReader& first, const std::vector<sim::Event>& second) {
    return at_tick(first.tick(), compare(reflect(first.last_step().events), reflect(second), "events"));
}

}  // namespace

std::string describe(const Divergence& divergence, std::string_view first_name, std::string_view second_name) {
    const Mismatch& mismatch = divergence.mismatch;
    return fmt::format("at tick {}: {}{}{} is {} {} and {} {}{}", divergence.tick,
                       mismatch.tick == divergence.tick ? "" : fmt::format("by tick {}, ", mismatch.tick),
                       mismatch.field, mismatch.entity.empty() ? "" : " of " + content::in_quotes(mismatch.entity),
                       mismatch.first, first_name, mismatch.second, second_name,
                       mismatch.rounded ? ", as the state track rounds it" : "");
}

Found compare_worlds(const sim::World& first, const sim::World& second) {
    if (Found found = compare_sides(first, second)) return found;
    return at_tick(first.tick(), compare(reflect(first.snapshot()), reflect(second.snapshot()), "snapshot"));
}

Found compare_snapshots(const sim::Snapshot& first, const sim::Snapshot& second) {
    const Found found = at_tick(second.tick, compare(reflect(first), reflect(second), "snapshot"));
    if (!found) return std::nullopt;
    // A body's name says more than a place in a snapshot's lists.
    const Found of_body = compare_sides(sim::World(first), sim::World(second));
    return of_body ? of_body : found;
}

Found compare_tracks(const protocol::LogReader& first, const protocol::LogReader& second) {
    return compare_sides(first, second);
}

Found compare_last_events(const protocol::LogReader& first, const protocol::LogReader& second) {
    return compare_events(first, second.last_step().events);
}

Found compare_track(const protocol::LogReader& first, const sim::World& second) {
    const Found found = compare_state(first, second.structure(),
                                      first.has_snapshot() ? all_bodies(second.structure()) : second.moved_bodies(),
                                      [&](sim::BodyId id) { return protocol::as_tracked(second.motion(id)); });
    return found ? found : compare_events(first, second.events());
}

}  // namespace crumple::server
