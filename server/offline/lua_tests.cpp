#include "server/offline/lua_tests.h"

#include <deque>

#include <lua.hpp>

#include "content/built_in/built_in.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/playtest.h"
#include "server/bindings/to_value.h"
#include "server/scripting/lua_game.h"
#include "server/scripting/lua_input.h"
#include "server/scripting/lua_values.h"
#include "server/scripting/sandbox.h"

namespace crumple::server {
namespace {

constexpr Sandbox::Allowance kForTest{2'000'000'000, 3'600};

/// One call of playtest(). It is closed at the end of its test.
struct OpenPlaytest {
    Playtest& get() {
        if (!playtest) throw InputError("this playtest belonged to an earlier test");
        return *playtest;
    }

    std::optional<Playtest> playtest;
    const LuaTestHooks* hooks = nullptr;
    GameSource game = [this] { return get().game(); };
};

struct PlaytestMethod {
    const char* name;
    /// It may push one result.
    void (*call)(lua_State*, OpenPlaytest&, const LuaArguments&);
};

void step_playtest(lua_State* /*lua*/, OpenPlaytest& open, const LuaArguments& given) {
    const std::uint64_t errors = open.get().script_errors();
    open.get().step(given.has(1) ? given.integer(1) : 1);
    for (const std::string& line : open.get().take_reports()) open.hooks->on_output(line);
    if (open.get().script_errors() != errors)
        throw InputError("the game's script had an error, which is printed above");
}

void list_events(lua_State* lua, OpenPlaytest& open, const LuaArguments& given) {
    const std::string type = given.text_or(1, "");
    if (!type.empty()) require_event_type(type);
    lua_newtable(lua);
    for (lua_Integer count = 0; const GameEvent& event : open.get().events()) {
        if (!type.empty() && event.type() != type) continue;
        push_event(lua, event);
        lua_rawseti(lua, -2, ++count);
    }
}

void list_own_data(lua_State* lua, OpenPlaytest& open, const LuaArguments& given) {
    content::Value table{content::Value::Table{}};
    for (const auto& [key, value] : open.get().own_data(given.player(1))) table.set(key, {value});
    push_value(lua, table);
}

void join_playtest(lua_State* lua, OpenPlaytest& open, const LuaArguments& given) {
    push_value(
        lua,
        {open.get().join({.spectator = given.flag(3), .player = given.text_or(1, ""), .data = given.text_or(2, "")})});
}

void find_pretender(lua_State* lua, OpenPlaytest& open, const LuaArguments& given) {
    const std::vector<Player> players = open.get().game().players();
    const auto found = std::ranges::find(players, given.player(1), &Player::id);
    found != players.end() ? push_player(lua, *found) : lua_pushnil(lua);
}

const std::array<PlaytestMethod, 11> kPlaytestMethods{{
    {"join", join_playtest},
    {"player", find_pretender},
    {"leave", [](lua_State*, OpenPlaytest& open, const LuaArguments& given) { open.get().leave(given.player(1)); }},
    {"input", [](lua_State*, OpenPlaytest& open,
                 const LuaArguments& given) { open.get().set_input(given.player(1), input_of(given.value(2))); }},
    {"say", [](lua_State*, OpenPlaytest& open,
               const LuaArguments& given) { open.get().send_message(given.player(1), given.text(2)); }},
    {"step", step_playtest},
    {"restart", [](lua_State*, OpenPlaytest& open, const LuaArguments&) { open.get().restart(); }},
    {"events", list_events},
    {"messages",
     [](lua_State* lua, OpenPlaytest& open, const LuaArguments& given) {
         push_value(lua, to_value(open.get().take_messages(given.player(1))));
     }},
    {"own_data", list_own_data},
    {"end_reason", [](lua_State* lua, OpenPlaytest& open,
                      const LuaArguments& given) { push_value(lua, {open.get().end_reason(given.player(1))}); }},
}};

int call_playtest_method(lua_State* lua) {
    const PlaytestMethod& method = kPlaytestMethods.at(lua_tointeger(lua, lua_upvalueindex(2)));
    if (!lua_istable(lua, 1)) return luaL_error(lua, "write test:%s(...), with a colon", method.name);
    return call_guarded(lua, [&] {
        const int arguments = lua_gettop(lua);
        method.call(lua, *static_cast<OpenPlaytest*>(lua_touserdata(lua, lua_upvalueindex(1))), LuaArguments(lua));
        return lua_gettop(lua) - arguments;
    });
}

class LuaTestFile {
public:
    LuaTestFile(const std::filesystem::path& file, const LuaTestHooks& hooks)
        : folder_(file.parent_path()),
          hooks_(hooks),
          sandbox_(content::read_scripts(file), 0,
                   [&hooks](std::string_view line) { hooks.on_output(content::printable(line)); }) {}

    /// Returns the names of its tests.
    std::vector<std::string> load() {
        std::vector<std::string> names;
        const auto error = sandbox_.protect(kForTest, [&](lua_State* lua) {
            lua_pushlightuserdata(lua, this);
            lua_pushcclosure(lua, open_playtest, 1);
            lua_setglobal(lua, "playtest");
            sandbox_.run_main();
            lua_pushglobaltable(lua);
            for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
                const std::string_view name = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
                if (name.starts_with("test_") && lua_isfunction(lua, -1)) names.emplace_back(name);
            }
        });
        if (error) throw InputError(content::printable(*error));
        std::ranges::sort(names);
        return names;
    }

    void run(const std::string& name) {
        const std::size_t shared = open_.size();
        const auto error = sandbox_.protect(kForTest, [&](lua_State* lua) {
            lua_getglobal(lua, name.c_str());
            lua_call(lua, 0, 0);
        });
        for (std::size_t index = shared; index < open_.size(); ++index) open_[index].playtest.reset();
        hooks_.on_result(content::printable(name), error ? std::optional(content::printable(*error)) : std::nullopt);
    }

private:
    static int open_playtest(lua_State* lua) {
        return call_guarded(lua, [lua] {
            LuaTestFile& self = *static_cast<LuaTestFile*>(lua_touserdata(lua, lua_upvalueindex(1)));
            const std::string scene = LuaArguments(lua, 0).text(1);
            OpenPlaytest& open = self.open_.emplace_back();
            open.hooks = &self.hooks_;
            open.playtest.emplace(PlaytestOptions{
                content::built_in_text("scenes", scene) ? scene : content::resolve_path(self.folder_, scene).string()});
            lua_newtable(lua);
            for (lua_Integer index = 0; const PlaytestMethod& method : kPlaytestMethods) {
                lua_pushlightuserdata(lua, &open);
                lua_pushinteger(lua, index++);
                lua_pushcclosure(lua, call_playtest_method, 2);
                lua_setfield(lua, -2, method.name);
            }
            push_game(lua, open.game);
            lua_setfield(lua, -2, "game");
            return 1;
        });
    }

    std::filesystem::path folder_;
    const LuaTestHooks& hooks_;
    std::deque<OpenPlaytest> open_;
    Sandbox sandbox_;
};

}  // namespace

void run_lua_tests(const std::filesystem::path& file, const LuaTestHooks& hooks) {
    LuaTestFile tests(file, hooks);
    const std::vector<std::string> names = tests.load();
    if (names.empty()) throw content::file_error(file, "has no global function whose name starts with test_");
    for (const std::string& name : names) tests.run(name);
}

}  // namespace crumple::server
