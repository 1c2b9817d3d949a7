#include <cmath>

#include "content/text/text.h"
#include "server/match/match_commands.h"
#include "server/world/world_commands.h"
#include "sim/core/world_core.h"

namespace crumple {
namespace {

using server::PrivateStore;

void put_private(server::Match& match, std::string_view prefix, const std::string& key, const std::string& value) {
    server::check_data(key, value);
    match.store().set(std::string(prefix) + key, value);
}

void check_label(const std::string& name, const char* what) {
    if (name.empty() || name.size() > sim::limits::kNameBytes)
        throw InputError(std::string(what) + " must have from 1 to 1,024 bytes");
}

/// At least one.
sim::Tick ticks_in(double seconds, int tick_rate) {
    constexpr double kForEver = 1e9;
    if (std::isnan(seconds) || seconds < 0) throw InputError("a time must be a number of seconds from 0");
    return std::max<sim::Tick>(std::llround(std::min(seconds, kForEver) * tick_rate), 1);
}

protocol::ControlSet set_of_controls(const std::vector<std::string>& names) {
    protocol::ControlSet controls = names.empty() ? ~protocol::ControlSet{0} : 0;
    for (const std::string& name : names) {
        if (protocol::controls_named(name) == 0)
            throw InputError("an input has no control named " + content::in_quotes(name));
        controls |= protocol::controls_named(name);
    }
    return controls;
}

}  // namespace

server::GameWorld& Game::game_world() const { return match_->game_world(); }

void Game::submit(const content::Value& command) {
    server::require_room_for_rules(game_world());
    server::CommandBatch({"command", {}, command}, game_world().finder(), match_->load_scene()).run(*match_, "rules");
}

void Game::refuse(const InputError& mistake, std::string_view action, std::int64_t id) {
    match_->refuse(mistake.what(), action, id);
}

std::vector<std::string> Game::seat_names() const { return match_->seats_in_use(); }

std::vector<std::string> Game::seats() const {
    std::vector<std::string> names;
    for (const sim::EntityId seat : match_->seats().entities()) {
        if (const sim::EntityDef* def = match_->world().core().find_entity(seat)) names.push_back(def->name);
    }
    return names;
}

bool Game::is_draining() const { return match_->is_draining(); }

std::string Game::private_data(const std::string& key) const {
    return match_->store().get(std::string(PrivateStore::kRules) + key);
}

void Game::set_private(const std::string& key, const std::string& value) {
    attempt("set_private", [&] { return put_private(*match_, PrivateStore::kRules, key, value), true; });
}

std::vector<std::string> Game::private_keys(std::string_view prefix) const {
    std::vector<std::string> keys;
    for (const auto& [rest, value] : match_->store().under(std::string(PrivateStore::kRules).append(prefix)))
        keys.push_back(std::string(prefix) + rest);
    return keys;
}

std::string Game::player_data(std::string_view player_id, const std::string& key) const {
    const std::optional<std::string> who = match_->identity_of(player_id);
    return who ? match_->store().get(PrivateStore::prefix_of_player(*who) + key) : "";
}

bool Game::set_player_data(std::string_view player_id, const std::string& key, const std::string& value) {
    const std::optional<std::string> who = match_->identity_of(player_id);
    return who && attempt("set_player_data",
                          [&] { return put_private(*match_, PrivateStore::prefix_of_player(*who), key, value), true; });
}

std::string Game::team_data(const std::string& team, const std::string& key) const {
    return match_->store().get(PrivateStore::prefix_of_team(team) + key);
}

void Game::set_team_data(const std::string& team, const std::string& key, const std::string& value) {
    attempt("set_team_data", [&] {
        check_label(team, "a team's name");
        put_private(*match_, PrivateStore::prefix_of_team(team), key, value);
        return true;
    });
}

bool Game::set_team(std::string_view player_id, const std::string& team) {
    const std::optional<std::string> who = match_->identity_of(player_id);
    return who && attempt("set_team", [&] {
               if (!team.empty()) check_label(team, "a team's name");
               match_->store().set(PrivateStore::key_of_membership(*who), team);
               return true;
           });
}

void Game::set_timer(const std::string& name, double seconds, bool repeats) {
    attempt("set_timer", [&] {
        check_label(name, "a timer's name");
        const sim::Tick ticks = ticks_in(seconds, tick_rate());
        match_->timers().set(name, tick() + ticks, repeats ? ticks : 0);
        return true;
    });
}

void Game::cancel_timer(const std::string& name) { match_->timers().cancel(name); }

std::optional<double> Game::seconds_left(const std::string& timer) const {
    const std::optional<sim::Tick> due = match_->timers().due_tick(timer);
    return due ? std::optional(static_cast<double>(*due - tick()) / tick_rate()) : std::nullopt;
}

bool Game::lock(std::string_view entity, const std::vector<std::string>& controls, double seconds, const Input& held) {
    return game_world().find_id(entity) && attempt("lock", [&] {
               const protocol::ControlLock lock{set_of_controls(controls), protocol::quantised(held),
                                                tick() + ticks_in(seconds, tick_rate())};
               add_lock(match_->store(), entity, lock, tick());
               return true;
           });
}

void Game::unlock(std::string_view entity) { remove_locks(match_->store(), entity); }

std::vector<Player> Game::players() const { return match_->players(); }
bool Game::assign_seat(std::string_view player_id, std::string_view entity) {
    return match_->assign_seat(player_id, entity);
}
bool Game::kick(std::string_view player_id, const std::string& reason) { return match_->kick(player_id, reason); }

bool Game::send(std::string_view player_id, std::string_view message) {
    return attempt("send", [&] { return match_->send(player_id, message); });
}

void Game::broadcast(std::string_view message) {
    attempt("send", [&] { return match_->send(std::nullopt, message); });
}

void Game::change_scene(const std::string& scene, const std::vector<std::string>& keep) {
    attempt("change_scene", [&] { return match_->change_scene(match_->load_scene()(scene), keep), true; });
}

void Game::end(const std::string& reason) { match_->end(reason); }

}  // namespace crumple
