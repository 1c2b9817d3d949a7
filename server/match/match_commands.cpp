#include "server/match/match_commands.h"

#include "content/scene/tables.h"
#include "content/text/text.h"
#include "server/world/resetter.h"
#include "server/world/world_commands.h"

namespace crumple::server {
namespace {

using content::Field;
using MatchCommand = std::function<void(Match&, const std::string& sender)>;

std::string text_or(const Field& field, const char* otherwise) { return field ? field.text() : otherwise; }

std::string no_player(const std::string& id) { return "there is no player with the id " + content::in_quotes(id); }

void run_assign_seat(const Field& action, Match& match) {
    const std::string& player = action.allow_keys({"player", "seat"})["player"].text();
    if (action["seat"]) content::Targets(match.game_world().finder()).entity(action["seat"]);
    if (!match.assign_seat(player, text_or(action["seat"], "")))
        throw InputError(no_player(player) + ", or another has the seat");
}

void run_kick(const Field& action, Match& match) {
    const std::string& player = action.allow_keys({"player", "reason"})["player"].text();
    if (!match.kick(player, text_or(action["reason"], "you have been removed from the session")))
        throw InputError(no_player(player));
}

void run_send(const Field& action, Match& match) {
    std::string message = text_or(action.allow_keys({"player", "text", "data"})["text"], "");
    if (action.one_of({"text", "data"}) == 1) message = action["data"].base64();
    const auto player = action["player"] ? std::optional(action["player"].text()) : std::nullopt;
    if (!match.send(player, message)) throw InputError(no_player(player.value_or("")));
}

void run_reset(const Field& target, Match& match, const std::string& sender) {
    if (!Resetter(match.game_world(), sender).reset(target.name()))
        target.fail("nothing is named " + content::in_quotes(target.text()));
}

MatchCommand read_change_scene(const Field& action, const LoadScene& load) {
    std::vector<std::string> keep;
    for (const Field& prefix : action.allow_keys({"scene", "keep"})["keep"].items()) keep.push_back(prefix.text());
    return [scene = load(action["scene"].text()), keep](Match& match, const std::string&) {
        match.change_scene(scene, keep);
    };
}

void run_quick_command(const content::Document& document, Match& match, const std::string& sender) {
    const std::string name = action_of(document.root);
    const auto keys = [&] { return Field(document).allow_keys({name})[name]; };
    if (name == "assign_seat") return run_assign_seat(keys(), match);
    if (name == "kick") return run_kick(keys(), match);
    if (name == "send") return run_send(keys(), match);
    if (name == "reset") return run_reset(keys().allow_keys({"target"})["target"], match, sender);
    if (name == "reset_scene")
        return keys().allow_keys({}), Resetter(match.game_world(), sender).reset_scene(match.seats_in_use());
    static const content::Keys known = content::operator+(
        content::names_of(content::action_tables()), {"place", "reset", "reset_scene", "assign_seat", "kick", "send",
                                                      "change_scene", "seen_by", "seen_tick", "tick"});
    Field(document).allow_keys(known);
    read_world_command(document, match.game_world().finder())(match.game_world(), sender);
}

}  // namespace

CommandBatch::CommandBatch(content::Document batch, const content::FindEntity& find, const LoadScene& load) {
    for (content::Document& document : split_batch(std::move(batch))) {
        const std::string name = action_of(document.root);
        if (name == "change_scene") {
            steps_.push_back(read_change_scene(Field(document).allow_keys({name})[name], load));
        } else if (name == "add_type" || name == "sweep" || name == "overlap") {
            steps_.emplace_back([command = read_world_command(document, find)](
                                    Match& match, const std::string& sender) { command(match.game_world(), sender); });
        } else {
            // These wait, so that they can name what those before them spawn.
            steps_.emplace_back([own = std::move(document)](Match& match, const std::string& sender) {
                run_quick_command(own, match, sender);
            });
        }
    }
}

void CommandBatch::run(Match& match, const std::string& sender) const {
    const Match::Mark before = match.mark();
    try {
        for (const MatchCommand& step : steps_) step(match, sender);
    } catch (const InputError&) {
        match.take_back(before);
        throw;
    }
}

}  // namespace crumple::server
