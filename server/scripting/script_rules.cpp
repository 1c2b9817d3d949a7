#include "server/scripting/script_rules.h"

#include <set>

#include <fmt/core.h>
#include <lua.hpp>

#include "content/text/files.h"
#include "content/text/range.h"
#include "content/text/text.h"
#include "server/match/match.h"
#include "server/scripting/lua_game.h"
#include "server/scripting/lua_input.h"
#include "server/scripting/lua_values.h"
#include "server/scripting/sandbox.h"

namespace crumple::server {
namespace {

constexpr Sandbox::Allowance kForLoading{100'000'000, 10};
constexpr Sandbox::Allowance kForCall{10'000'000, 2};
/// Once a tick's calls have used this many, each further one has only the least, so that none goes unheard.
constexpr std::int64_t kInstructionsInTick = 20'000'000;
constexpr std::int64_t kLeastInstructions = 20'000;

constexpr std::array<std::string_view, 9> kCallbacks{"on_start", "on_seat_wanted", "on_join",  "on_leave", "on_message",
                                                     "on_event", "on_timer",       "on_input", "on_tick"};

/// The scene's value, of the type that the script's default has.
content::Value setting_like(const content::Value& usual, const std::string& word) {
    if (usual.as<std::string>() != nullptr) return {word};
    if (usual.as<bool>() != nullptr) {
        if (word != "true" && word != "false")
            throw InputError("must be true or false, not " + content::in_quotes(word));
        return {word == "true"};
    }
    if (!usual.number())
        throw InputError(
            "cannot be set by a scene, since the script's default is not a number, a text or a truth value");
    const content::Value number{content::parse_number(word, {-0x1p53, 0x1p53})};
    return number.integer() ? content::Value{*number.integer()} : number;
}

void take_settings(lua_State* lua, const content::RulesChoice& choice) {
    if (choice.settings.empty()) return;
    lua_getglobal(lua, "settings");
    const content::Value usual = lua_istable(lua, 1) ? LuaArguments(lua, 0).value(1) : content::Value{};
    std::vector<std::string_view> known;
    if (const auto* members = usual.as<content::Value::Table>()) {
        for (const content::Value::Member& member : *members) known.emplace_back(member.key);
    }
    for (std::size_t index = 0; index < choice.settings.size(); ++index) {
        const auto& [key, word] = choice.settings[index];
        try {
            if (usual.find(key) == nullptr) {
                throw InputError(fmt::format("unknown key; the table `settings` in {} has {}", choice.label(),
                                             known.empty() ? "none" : content::joined(known, ", ")));
            }
            push_value(lua, setting_like(*usual.find(key), word));
            lua_setfield(lua, 1, key.c_str());
        } catch (const InputError& error) {
            throw InputError((index < choice.places.size() ? choice.places[index] : key + ": ") + error.what());
        }
    }
    lua_settop(lua, 0);
}

/// Puts the scene's values in `settings` as soon as the script has made it, so that its very next line can use them.
void watch_for_settings(lua_State* lua, const content::RulesChoice& choice) {
    const auto on_new_global = [](lua_State* own) {
        const bool is_settings =
            lua_type(own, 2) == LUA_TSTRING && std::string_view(lua_tostring(own, 2)) == "settings";
        lua_rawset(own, 1);
        lua_settop(own, 0);
        const auto* given = *static_cast<const content::RulesChoice**>(lua_touserdata(own, lua_upvalueindex(1)));
        return is_settings ? call_guarded(own, [&] { return take_settings(own, *given), 0; }) : 0;
    };
    lua_pushglobaltable(lua);
    lua_newtable(lua);
    *static_cast<const content::RulesChoice**>(lua_newuserdatauv(lua, sizeof(void*), 0)) = &choice;
    lua_pushcclosure(lua, on_new_global, 1);
    lua_setfield(lua, -2, "__newindex");
    lua_setmetatable(lua, -2);
    lua_settop(lua, 0);
}

class ScriptRules final : public Rules {
public:
    ScriptRules(const content::RulesChoice& choice, std::uint64_t seed)
        : choice_{.settings = choice.settings, .scripts = {{choice.label()}}, .places = choice.places},
          sandbox_(choice.scripts, seed, [this](std::string_view line) { report(Severity::kInfo, line); }) {
        const auto error = sandbox_.protect(kForLoading, [&](lua_State* lua) {
            watch_for_settings(lua, choice_);
            sandbox_.run_main();
            // In case the script has none, or has set its own metatable for globals.
            take_settings(lua, choice);
            read_wanted_events(lua);
            warn_of_strays(lua, choice.label());
        });
        if (error) throw InputError(content::printable(*error));
    }

    void on_start(Game& game) override {
        call(game, "on_start", [](lua_State*) {}, kForLoading);
    }
    void on_seat_wanted(Game& game, const Player& player, std::string_view token_data) override {
        call_with(game, "on_seat_wanted", player, token_data);
    }
    void on_join(Game& game, const Player& player, std::string_view token_data) override {
        call_with(game, "on_join", player, token_data);
    }
    void on_leave(Game& game, const Player& player) override {
        call(game, "on_leave", [&](lua_State* lua) { push_player(lua, player); });
    }
    void on_message(Game& game, const Player& player, std::string_view message) override {
        call_with(game, "on_message", player, message);
    }
    void on_timer(Game& game, const std::string& name) override {
        call(game, "on_timer", [&](lua_State* lua) { push_value(lua, {name}); });
    }
    void on_tick(Game& game) override {
        call(game, "on_tick", [](lua_State*) {});
    }

    void on_event(Game& game, const GameEvent& event) override {
        // One that was refused before the step has been reported with its line.
        if (event.type() == "refused" && event.text("sender") == "rules" && event.value().find("command") != nullptr) {
            game.match().report(Severity::kWarning, fmt::format("{}: refused: {}: {}", choice_.label(),
                                                                event.text("action"), event.text("reason")));
        }
        if (!wanted_events_ || wanted_events_->contains(event.type()))
            call(game, "on_event", [&](lua_State* lua) { push_event(lua, event); });
    }

    void on_input(Game& game, const Player& player, Input& input) override {
        run(game, kForCall, [&](lua_State* lua) {
            if (!push_callback(lua, "on_input")) return;
            push_player(lua, player);
            push_input(lua, input);
            lua_pushvalue(lua, -1);
            lua_insert(lua, 1);
            lua_call(lua, 3, 1);
            const bool is_dropped = lua_isboolean(lua, -1) && lua_toboolean(lua, -1) == 0;
            const EditedInput edited = is_dropped ? EditedInput{{}, ~protocol::ControlSet{0}} : edited_input(lua, 1);
            input = edited.input;
            game.match().note_forced(edited.forced);
        });
    }

    bool defines(const char* callback) {
        bool is_defined = false;
        sandbox_.protect(kForCall, [&](lua_State* lua) { is_defined = push_callback(lua, callback); });
        return is_defined;
    }

private:
    void read_wanted_events(lua_State* lua) {
        if (lua_getglobal(lua, "wanted_events") != LUA_TNIL) {
            const std::vector<std::string> types = LuaArguments(lua, 0).texts(1);
            content::about_file(choice_.label() + ": wanted_events",
                                [&] { std::ranges::for_each(types, require_event_type); });
            wanted_events_.emplace(types.begin(), types.end());
        }
        lua_settop(lua, 0);
    }

    /// A misspelt one would never be called, in silence.
    void warn_of_strays(lua_State* lua, const std::string& file) {
        lua_pushglobaltable(lua);
        for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
            const std::string_view name = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
            if (!name.starts_with("on_") || !lua_isfunction(lua, -1) || std::ranges::count(kCallbacks, name) != 0)
                continue;
            report(Severity::kWarning, fmt::format("{}: the server never calls {}; it calls {}", file, name,
                                                   content::joined(kCallbacks, ", ")));
        }
    }

    void report(Severity severity, std::string_view text) {
        if (match_ != nullptr) {
            match_->report(severity, text);
        } else if (early_reports_.size() < Reports::kMaxPerSecond) {
            early_reports_.emplace_back(severity, text);
        }
    }

    /// With the game as its first argument.
    bool push_callback(lua_State* lua, const char* name) const {
        lua_pushglobaltable(lua);
        lua_pushstring(lua, name);
        // Raw, since a script may make it an error to read a global that is not there.
        if (lua_rawget(lua, 1) == LUA_TNIL) return false;
        lua_remove(lua, 1);
        push_game(lua, game_source_);
        return true;
    }

    void call_with(Game& game, const char* name, const Player& player, std::string_view bytes) {
        call(game, name, [&](lua_State* lua) {
            push_player(lua, player);
            lua_pushlstring(lua, bytes.data(), bytes.size());
        });
    }

    template <class PushArguments>
    void call(Game& game, const char* name, const PushArguments& push_arguments,
              const Sandbox::Allowance& allowance = kForCall) {
        run(game, allowance, [&](lua_State* lua) {
            if (!push_callback(lua, name)) return;
            push_arguments(lua);
            lua_call(lua, lua_gettop(lua) - 1, 0);
        });
    }

    void run(Game& game, Sandbox::Allowance allowance, const std::function<void(lua_State*)>& work) {
        match_ = &game.match();
        for (const auto& [severity, text] : std::exchange(early_reports_, {})) report(severity, text);
        if (std::exchange(tick_, game.tick()) != game.tick()) used_in_tick_ = 0;
        if (used_in_tick_ >= kInstructionsInTick) allowance.instructions = kLeastInstructions;
        const Match::Mark before = match_->mark();
        const std::optional<std::string> error = sandbox_.protect(allowance, work);
        used_in_tick_ += std::min(sandbox_.instructions_used(), kForCall.instructions);
        if (!error) return;
        match_->take_back(before);
        report(Severity::kError, *error);
    }

    /// Without its sources.
    content::RulesChoice choice_;
    /// Null until the first call.
    Match* match_ = nullptr;
    GameSource game_source_ = [this] { return Game(*match_); };
    std::vector<std::pair<Severity, std::string>> early_reports_;
    std::optional<std::set<std::string>> wanted_events_;
    sim::Tick tick_ = 0;
    std::int64_t used_in_tick_ = 0;
    Sandbox sandbox_;
};

}  // namespace

bool script_makes_seats(const content::RulesChoice& choice) {
    return !choice.scripts.empty() && ScriptRules(choice, 0).defines("on_seat_wanted");
}

std::unique_ptr<Rules> make_script_rules(const content::RulesChoice& choice, std::uint64_t seed) {
    return std::make_unique<ScriptRules>(choice, seed);
}

}  // namespace crumple::server
