#pragma once

#include <functional>

#include "content/text/value.h"
#include "crumple/world.h"
#include "server/replay/named_json.h"

namespace crumple::server {

/// What GameEvents are read from, when somebody does. It never changes, so any thread may read it.
class EventSource {
public:
    virtual ~EventSource() = default;
    virtual std::string json(std::size_t index) const = 0;
    virtual content::Value value(std::size_t index) const { return content::parse_json(json(index), "the event"); }
};

/// A step's own, in order.
std::vector<GameEvent> events_of(std::span<const sim::Event> events, const NamedJson& names);

/// One that is not the simulation's. `write_fields` adds those that follow the tick and the type.
GameEvent make_event(sim::Tick tick, std::string_view type, std::function<void(JsonWriter&)> write_fields);

}  // namespace crumple::server
