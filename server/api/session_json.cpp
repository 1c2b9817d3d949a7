#include "server/api/session_json.h"

#include "content/text/text.h"

namespace crumple::server {
namespace {

void write_numbers(JsonWriter& json, std::string_view key, std::span<const double> numbers) {
    json.key(key).begin_array();
    for (const double number : numbers) json.value(number);
    json.end_array();
}

/// Each key is in one of the two objects: the second has the values that are not UTF-8.
void write_data(JsonWriter& json, const sim::Structure& structure) {
    json.key("data").begin_object();
    for (const auto& [key, item] : structure.data()) {
        if (content::is_utf8(item.value)) json.field(key, item.value);
    }
    json.end_object().key("data_base64").begin_object();
    for (const auto& [key, item] : structure.data()) {
        if (!content::is_utf8(item.value)) json.base64_field(key, item.value);
    }
    json.end_object();
}

}  // namespace

JsonWriter& describe(JsonWriter& json, const SessionStatus& session) {
    json.begin_object().field("name", session.name).field("tick", session.tick).field("tick_rate", session.tick_rate);
    json.field("scene", session.listing.scene).field("listed", session.listing.is_listed);
    json.field("players", session.players).field("seats", session.seats).field("spectators", session.spectators);
    json.field("free_seats", session.free_seats)
        .field("resuming", session.is_resuming)
        .field("failures", session.failures);
    json.field("bodies", session.world.bodies).field("awake_bodies", session.world.awake_bodies);
    json.field("breaks", session.totals.breaks).field("dents", session.totals.dents);
    json.field("rules", session.rules).field("load", session.load).field("speed", session.speed).key("log");
    session.log.files.empty() ? json.null() : json.value(session.log.files.back().filename().string());
    json.key("log_error");
    return (session.log.error.empty() ? json.null() : json.value(session.log.error)).end_object();
}

std::string describe_lobby(const std::vector<SessionStatus>& sessions) {
    JsonWriter json;
    json.begin_object().key("sessions").begin_array();
    for (const SessionStatus& session : sessions) {
        if (!session.listing.is_listed) continue;
        json.begin_object().field("name", session.name).field("scene", session.listing.scene);
        json.field("players", session.players).field("seats", session.seats).field("free_seats", session.free_seats);
        json.field("spectators", session.spectators).end_object();
    }
    return json.end_array().end_object().text();
}

std::string describe_state(Session& session, const std::vector<std::string>& entities) {
    const Game game(session.match());
    JsonWriter json;
    json.begin_object().field("tick", game.tick()).field("seq", session.context()->events->latest());
    write_data(json, session.world().structure());
    json.key("players").begin_array();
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
