#include "server/rules/event_dispatcher.h"

#include <utility>

namespace crumple::server {
namespace {

/// Events name what has gone for a few ticks afterwards, as a sensor's does when a removed body has left it.
constexpr std::size_t kTicksNamesLast = 60;

}  // namespace

EventDispatcher::EventDispatcher(const sim::World& world, std::unique_ptr<Rules> rules, std::shared_ptr<EventLog> log)
    : world_(world), rules_(std::move(rules)), log_(std::move(log)), named_(world.settings(), world.structure()) {
    publish(begin_event("start").end_object());
    observe();
}

void EventDispatcher::observe() {
    const sim::StructureDelta& changes = world_.structure_changes();
    fresh_data_.clear();
    named_.learn_names(changes);
    std::vector<std::string> lines;
    const auto add = [&](std::string_view type, const JsonWriter& json) {
        lines.push_back(json.text());
        if (!rules_) return;
        calls_.emplace_back(
            [this, event = GameEvent(std::string(type), json.text())](Game& game) { rules_->on_event(game, event); });
    };
    JsonWriter json;
    for (const sim::Event& event : world_.events()) {
        json.clear();
        add(named_.write_event(json, event), json);
    }
    for (const sim::DataRecord& item : changes.data) {
        add("data", begin_event("data").bytes_field("key", item.key).bytes_field("value", item.value).end_object());
    }
    log_->append(std::move(lines));

    removals_.push_back({.removed_bodies = changes.removed_bodies, .removed_entities = changes.removed_entities});
    if (removals_.size() > kTicksNamesLast) {
        named_.forget_names(removals_.front());
        removals_.pop_front();
    }
}

void EventDispatcher::note_join(const Player& player, std::string token_data) {
    JsonWriter json = begin_event("join", player);
    json.base64_field("token_data", token_data).end_object();
    publish(json, [this, player, data = std::move(token_data)](Game& game) { rules_->on_join(game, player, data); });
}

void EventDispatcher::note_leave(const Player& player) {
    publish(begin_event("leave", player).end_object(), [this, player](Game& game) { rules_->on_leave(game, player); });
}

void EventDispatcher::note_seat(const Player& player) { publish(begin_event("seat", player).end_object()); }

void EventDispatcher::note_message(const Player& player, std::string message) {
    JsonWriter json = begin_event("message", player);
    json.base64_field("data", message).end_object();
    publish(json, [this, player, data = std::move(message)](Game& game) { rules_->on_message(game, player, data); });
}

void EventDispatcher::note_clock(double speed) { publish(begin_event("clock").field("speed", speed).end_object()); }

void EventDispatcher::deliver(Game& game) {
    for (const auto& call : std::exchange(calls_, {})) call(game);
}

void EventDispatcher::tick(Game& game) {
    if (rules_) rules_->on_tick(game);
}

JsonWriter EventDispatcher::begin_event(std::string_view type) const {
    return JsonWriter().begin_object().field("tick", world_.tick()).field("type", type);
}

JsonWriter EventDispatcher::begin_event(std::string_view type, const Player& player) const {
    return begin_event(type).field("player", player.id).field("name", player.name).field("seat", player.seat);
}

void EventDispatcher::publish(JsonWriter& json, std::function<void(Game&)> call) {
    log_->append({json.text()});
    if (rules_ && call) calls_.push_back(std::move(call));
}

}  // namespace crumple::server
