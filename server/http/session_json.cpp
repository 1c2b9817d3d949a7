#include "server/http/session_json.h"

#include "content/text/text.h"

namespace crumple::server {
namespace {

void write_numbers(JsonWriter& json, std::string_view key, std::span<const double> numbers) {
    json.key(key).begin_array();
    for (const double number : numbers) json.value(number);
    json.end_array();
}

}  // namespace

JsonWriter& describe(JsonWriter& json, const SessionStatus& session) {
    json.begin_object().field("name", session.name).field("tick", session.tick).field("tick_rate", session.tick_rate);
    json.field("players", session.players).field("seats", session.seats).field("spectators", session.spectators);
    json.field("bodies", session.world.bodies).field("awake_bodies", session.world.awake_bodies);
    json.field("breaks", session.totals.breaks).field("dents", session.totals.dents);
    json.field("rules", session.rules).field("load", session.load).field("speed", session.speed).key("log");
    session.log.files.empty() ? json.null() : json.value(session.log.files.back().filename().string());
    json.key("log_error");
    return (session.log.error.empty() ? json.null() : json.value(session.log.error)).end_object();
}

std::string describe_state(Session& session, const std::vector<std::string>& entities) {
    const Game game(session);
    JsonWriter json;
    json.begin_object().field("tick", game.tick()).field("seq", session.referee().log()->latest());
    json.key("data").begin_object();
    for (const auto& [key, item] : session.world().structure().data()) json.field(key, item.value);
    json.end_object().key("players").begin_array();
    for (const Player& player : game.players()) {
        json.begin_object()
            .field("player", player.id)
            .field("name", player.name)
            .field("seat", player.seat)
            .end_object();
    }
    json.end_array().key("entities").begin_array();
    for (const std::string& name : entities.empty() ? game.seats() : entities) {
        const std::optional<EntityState> state = game.find(name);
        if (!state) throw InputError("there is no entity named " + content::in_quotes(name));
        json.begin_object().field("name", name);
        write_numbers(json, "position", state->pose.position);
        write_numbers(json, "rotation", state->pose.rotation);
        write_numbers(json, "velocity", state->velocity);
        write_numbers(json, "angular_velocity", state->angular_velocity);
        json.end_object();
    }
    return json.end_array().end_object().text();
}

}  // namespace crumple::server
