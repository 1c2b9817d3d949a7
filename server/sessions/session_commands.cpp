#include "server/sessions/session_commands.h"

#include "content/scene/commands.h"
#include "content/text/file_confinement.h"
#include "content/text/text.h"

namespace crumple::server {
namespace {

using content::Field;

std::string text_or(const Field& field, const char* otherwise) { return field ? field.text() : otherwise; }

/// `action` returns whether it could be done.
SessionCommand or_refuse(std::string refusal, std::function<bool(Session&)> action) {
    return [refusal = std::move(refusal), action = std::move(action)](Session& session, std::size_t) {
        if (!action(session)) throw InputError(refusal);
        return true;
    };
}

std::string no_player(const std::string& id) { return "there is no player with the id " + content::in_quotes(id); }

SessionCommand read_assign_seat(const Field& action, const content::FindEntity& find) {
    const std::string player = action.allow_keys({"player", "seat"})["player"].text();
    const sim::EntityId seat = action["seat"] ? content::Targets(find).entity(action["seat"]).id : sim::EntityId::kNone;
    return or_refuse(no_player(player) + ", or another has the seat",
                     [=](Session& session) { return session.assign_seat(player, seat); });
}

SessionCommand read_kick(const Field& action) {
    const std::string player = action.allow_keys({"player", "reason"})["player"].text();
    const std::string reason = text_or(action["reason"], "you have been removed from the session");
    return or_refuse(no_player(player), [=](Session& session) { return session.kick(player, reason); });
}

SessionCommand read_send(const Field& action) {
    std::string message = text_or(action.allow_keys({"player", "text", "data"})["text"], "");
    if (action.one_of({"text", "data"}) == 1) message = action["data"].base64();
    const auto player = action["player"] ? std::optional(action["player"].text()) : std::nullopt;
    return or_refuse(no_player(player.value_or("")), [=](Session& session) { return session.send(player, message); });
}

SessionCommand read_change_scene(const Field& action, const LoadScene& load) {
    return [scene = load(action.allow_keys({"scene"})["scene"].text())](Session& session, std::size_t) {
        session.change_scene(scene);
        return true;
    };
}

}  // namespace

SessionCommand parse_session_command(std::string_view json, const content::FindEntity& find, const LoadScene& load,
                                     const std::optional<std::vector<std::filesystem::path>>& confined_to) {
    const content::Document document{.source = "command",
                                     .root = content::parse_json(json, "command"),
                                     .scene_folders = confined_to.value_or(std::vector<std::filesystem::path>{}),
                                     .is_confined = confined_to.has_value()};
    const auto only = [&](std::string_view key) {
        const Field action = Field(document)[key];
        if (action) Field(document).allow_keys({key});
        return action;
    };
    if (const Field action = only("assign_seat")) return read_assign_seat(action, find);
    if (const Field action = only("kick")) return read_kick(action);
    if (const Field action = only("send")) return read_send(action);
    if (const Field action = only("change_scene")) return read_change_scene(action, load);

    std::optional<content::FileConfinement> confinement;
    if (confined_to) confinement.emplace(*confined_to);
    protocol::LookSet looks;
    content::LiveCommand live = content::read_live_command(document, find, &looks);
    return [live = std::move(live), looks = std::move(looks)](Session& session, std::size_t most_waiting) {
        const auto view = live.seen_by ? std::optional(PlayerView{*live.seen_by, live.seen_tick}) : std::nullopt;
        return session.submit(live.command, looks, view, most_waiting);
    };
}

std::optional<sim::EntityRecord> find_record(const Session& session, std::string_view name) {
    const std::optional<sim::EntityId> entity = session.world().find_entity(name);
    return entity ? std::optional(session.world().structure().entities().at(*entity)) : std::nullopt;
}

}  // namespace crumple::server
