#include "server/world/event_source.h"

namespace crumple::server {
namespace {

class StepEvents final : public EventSource {
public:
    StepEvents(std::span<const sim::Event> events, const NamedJson& names)
        : events_(events.begin(), events.end()), names_(names.of_events(events)) {}

    std::string json(std::size_t index) const override {
        JsonWriter json;
        names_.write_event(json, events_[index]);
        return json.text();
    }
    content::Value value(std::size_t index) const override { return names_.value_of(events_[index]); }

private:
    std::vector<sim::Event> events_;
    NamedJson names_;
};

class LoneEvent final : public EventSource {
public:
    explicit LoneEvent(std::function<void(JsonWriter&)> write) : write_(std::move(write)) {}

    std::string json(std::size_t /*index*/) const override {
        JsonWriter json;
        write_(json.begin_object());
        return json.end_object().text();
    }

private:
    std::function<void(JsonWriter&)> write_;
};

}  // namespace

std::vector<GameEvent> events_of(std::span<const sim::Event> events, const NamedJson& names) {
    if (events.empty()) return {};
    const auto source = std::make_shared<const StepEvents>(events, names);
    std::vector<GameEvent> all;
    all.reserve(events.size());
    for (const sim::Event& event : events) all.emplace_back(type_of_event(event), source, all.size());
    return all;
}

GameEvent make_event(sim::Tick tick, std::string_view type, std::function<void(JsonWriter&)> write_fields) {
    auto write = [tick, name = std::string(type), rest = std::move(write_fields)](JsonWriter& json) {
        rest(json.field("tick", tick).field("type", name));
    };
    return {type, std::make_shared<const LoneEvent>(std::move(write)), 0};
}

}  // namespace crumple::server
