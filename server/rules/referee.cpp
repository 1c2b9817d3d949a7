#include "server/rules/referee.h"

#include <utility>

#include "protocol/transport/crypto.h"

namespace crumple::server {
namespace {

/// Events name what has gone for a few ticks afterwards, as a sensor's does when a removed body has left it.
constexpr std::size_t kTicksNamesLast = 60;

std::string base64_of(const std::string& bytes) {
    return protocol::to_base64(protocol::Bytes(bytes.begin(), bytes.end()));
}

}  // namespace

Referee::Referee(const sim::World& world, std::unique_ptr<Rules> rules, std::shared_ptr<EventLog> log)
    : world_(world), rules_(std::move(rules)), log_(std::move(log)), named_(world.settings(), world.structure()) {
    publish(begin_event("start").end_object());
    observe();
}

void Referee::observe() {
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
        add("data", begin_event("data").field("key", item.key).field("value", item.value).end_object());
    }
    log_->append(std::move(lines));

    removals_.push_back({.removed_bodies = changes.removed_bodies, .removed_entities = changes.removed_entities});
    if (removals_.size() > kTicksNamesLast) {
        named_.forget_names(removals_.front());
        removals_.pop_front();
    }
}

void Referee::note_join(const Player& player, std::string token_data) {
    JsonWriter json = begin_event("join", player);
    json.field("token_data", base64_of(token_data)).end_object();
    publish(json, [this, player, data = std::move(token_data)](Game& game) { rules_->on_join(game, player, data); });
}

void Referee::note_leave(const Player& player) {
    publish(begin_event("leave", player).end_object(), [this, player](Game& game) { rules_->on_leave(game, player); });
}

void Referee::note_seat(const Player& player) { publish(begin_event("seat", player).end_object()); }

void Referee::note_message(const Player& player, std::string message) {
    JsonWriter json = begin_event("message", player);
    json.field("data", base64_of(message)).end_object();
    publish(json, [this, player, data = std::move(message)](Game& game) { rules_->on_message(game, player, data); });
}

void Referee::note_clock(double speed) { publish(begin_event("clock").field("speed", speed).end_object()); }

void Referee::deliver(Game& game) {
    for (const auto& call : std::exchange(calls_, {})) call(game);
}

void Referee::tick(Game& game) {
    if (rules_) rules_->on_tick(game);
}

JsonWriter Referee::begin_event(std::string_view type) const {
    return JsonWriter().begin_object().field("tick", world_.tick()).field("type", type);
}

JsonWriter Referee::begin_event(std::string_view type, const Player& player) const {
    return begin_event(type).field("player", player.id).field("name", player.name).field("seat", player.seat);
}

void Referee::publish(JsonWriter& json, std::function<void(Game&)> call) {
    log_->append({json.text()});
    if (rules_ && call) calls_.push_back(std::move(call));
}

}  // namespace crumple::server
