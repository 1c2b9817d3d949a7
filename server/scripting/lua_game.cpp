#include "server/scripting/lua_game.h"

#include <lua.hpp>

#include "content/reading/common_keys.h"
#include "content/text/text.h"
#include "server/bindings/from_value.h"
#include "server/match/match_commands.h"
#include "server/scripting/lua_input.h"
#include "server/scripting/lua_values.h"
#include "server/scripting/sandbox.h"
#include "server/world/entity_queries.h"
#include "server/world/world_commands.h"

namespace crumple::server {
namespace {

using content::Value;
using Given = const LuaArguments&;

constexpr const char* kGameType = "crumple.Game";

template <class T>
Value lua_answer(const T& result) {
    return to_value(result, Zeros::kKeep);
}

/// {position = ..., rotation = ...}, as `find` gives it or a scene does, or a position alone.
EntityPose pose_given(Given given, int position) {
    content::Document document{"pose", {}, given.value(position)};
    if (document.root.as<Value::Table>() == nullptr) document.root = {Value::Table{{"position", document.root}}};
    const content::Field pose(document);
    // What `find` gives has many more.
    if (!pose["origin"]) pose.allow_keys({"position", "rotation"});
    return real_pose(
        {pose["position"].vector<sim::Coordinate>(content::ranges::kCoordinate), pose["rotation"].rotation()});
}

/// An entity that is not there is nil, as it is in events.
Value without_empty(Value table, std::initializer_list<std::string_view> keys) {
    if (auto* members = std::get_if<Value::Table>(&table.data)) {
        std::erase_if(*members, [&](const Value::Member& member) {
            return std::ranges::count(keys, member.key) != 0 && member.value.text().empty();
        });
    }
    return table;
}

Value lua_find(Game& game, Given given) {
    const std::optional<EntityState> state = game.find(given.text(1));
    if (!state) return {};
    Value table = lua_answer(*state);
    table.set("position", lua_answer(state->pose.position));
    table.set("rotation", lua_answer(state->pose.rotation));
    return table;
}

Value lua_raycast(Game& game, Given given) {
    if (!given.has(2)) return lua_answer(answer_raycast(game.match().world(), command_of("raycast", given.value(1))));
    Value keys{Value::Table{{"from", given.value(1)}, {"to", given.value(2)}}};
    if (given.has(3) && game.match().world().find_entity(given.text(3))) keys.set("ignore", {given.text(3)});
    return lua_answer(answer_raycast(game.match().world(), command_of("raycast", std::move(keys))));
}

/// Lua cannot tell an empty table from an empty list.
void make_empty_keys_tables(Value& command) {
    if (auto* list = std::get_if<Value::List>(&command.data)) std::ranges::for_each(*list, make_empty_keys_tables);
    auto* members = std::get_if<Value::Table>(&command.data);
    for (Value::Member& action : members != nullptr ? std::span(*members) : std::span<Value::Member>{}) {
        if (action.value.as<Value::List>() != nullptr && action.value.as<Value::List>()->empty())
            action.value.data = Value::Table{};
    }
}

/// As Game::command, but that a script may name no file.
Value lua_command(Game& game, Given given) {
    Match& match = game.match();
    content::Document document{.source = "command", .root = given.value(1), .is_confined = true};
    make_empty_keys_tables(document.root);
    const std::string action = action_of(document.root);
    const std::int64_t id = query_id_in(document.root);
    try {
        require_room_for_rules(match.game_world());
        CommandBatch(std::move(document), match.game_world().finder(), match.load_scene()).run(match, "rules");
    } catch (const InputError& mistake) {
        match.refuse(mistake.what(), action, id);
    }
    return {true};
}

struct GameMethod {
    const char* name;
    Value (*call)(Game&, Given);
};

// ANSWER is for a member that returns something, and ORDER for one that does not.
#define ANSWER(name, call)                                                                    \
    GameMethod {                                                                              \
        #name, [](Game& game, [[maybe_unused]] Given given) { return lua_answer(game.call); } \
    }
#define ORDER(name, call)                                                                      \
    GameMethod {                                                                               \
        #name, [](Game& game, [[maybe_unused]] Given given) { return game.call, Value{true}; } \
    }

const std::array kGameMethods{
    ANSWER(assign_seat, assign_seat(given.player(1), given.text_or(2, ""))),
    ORDER(broadcast, broadcast(given.text(1))),
    ORDER(cancel_timer, cancel_timer(given.text(1))),
    ORDER(change_scene, change_scene(given.text(1), given.texts(2))),
    GameMethod{"command", lua_command},
    ANSWER(data, data(given.text(1))),
    ANSWER(data_keys, data_keys(given.text_or(1, ""))),
    ANSWER(entities, entities(given.text_or(1, ""))),
    GameMethod{"find", lua_find},
    // "end" is one of Lua's own words.
    ORDER(finish, end(given.text_or(1, "the game is over"))),
    ANSWER(gravity, gravity()),
    GameMethod{"inspect",
               [](Game& game, Given given) {
                   return without_empty(lua_answer(game.inspect(given.text(1))), {"vehicle", "load"});
               }},
    ANSWER(integer, integer(given.text(1))),
    ANSWER(is_draining, is_draining()),
    ANSWER(kick, kick(given.player(1), given.text_or(2, "you have been removed from the session"))),
    ANSWER(lock, lock(given.text(1), given.texts(2), given.number(3), input_of(given.value(4)))),
    GameMethod{"overlap",
               [](Game& game, Given given) {
                   return lua_answer(answer_overlap(game.match().world(), command_of("overlap", given.value(1))));
               }},
    ANSWER(player_data, player_data(given.player(1), given.text(2))),
    ANSWER(players, players()),
    ANSWER(private, private_data(given.text(1))),
    ANSWER(private_keys, private_keys(given.text_or(1, ""))),
    GameMethod{"raycast", lua_raycast},
    ANSWER(remove, remove(given.text(1))),
    ANSWER(repair, repair(given.text(1))),
    ANSWER(reset, reset(given.text(1))),
    ORDER(reset_all, reset_all()),
    ORDER(reset_scene, reset_scene()),
    ANSWER(respawn, respawn(given.text(1))),
    ANSWER(seats, seats()),
    ANSWER(seconds_left, seconds_left(given.text(1))),
    ANSWER(send, send(given.player(1), given.text(2))),
    ORDER(set_data, set_data(given.text(1), given.bytes(2))),
    ORDER(set_integer, set_integer(given.text(1), given.integer(2))),
    ANSWER(set_player_data, set_player_data(given.player(1), given.text(2), given.bytes(3))),
    ORDER(set_private, set_private(given.text(1), given.bytes(2))),
    ANSWER(set_team, set_team(given.player(1), given.text_or(2, ""))),
    ORDER(set_team_data, set_team_data(given.text(1), given.text(2), given.bytes(3))),
    ORDER(set_timer, set_timer(given.text(1), given.number(2), given.flag(3))),
    ANSWER(spawn, spawn(given.text(1), given.text(2), pose_given(given, 3))),
    GameMethod{"sweep",
               [](Game& game, Given given) {
                   return lua_answer(answer_sweep(game.match().world(), command_of("sweep", given.value(1))));
               }},
    ANSWER(team_data, team_data(given.text(1), given.text(2))),
    ANSWER(teleport, teleport(given.text(1), pose_given(given, 2))),
    GameMethod{"tick", [](Game& game, Given) { return Value{game.tick()}; }},
    GameMethod{"tick_rate", [](Game& game, Given) { return Value{std::int64_t{game.tick_rate()}}; }},
    ORDER(unlock, unlock(given.text(1))),
};

#undef ANSWER
#undef ORDER

/// One that is refused returns false and the reason, and is reported with its line.
int call_game_method(lua_State* lua) {
    constexpr std::int64_t kInstructionsForCall = 50;
    const GameMethod& method = kGameMethods.at(lua_tointeger(lua, lua_upvalueindex(1)));
    const auto* source = static_cast<const GameSource* const*>(luaL_testudata(lua, 1, kGameType));
    if (source == nullptr) return luaL_error(lua, "write game:%s(...), with a colon", method.name);
    Sandbox::of(lua).charge(kInstructionsForCall);
    return call_guarded(lua, [&] {
        Game game = (**source)();
        game.match().take_last_refusal();
        const Value result = method.call(game, LuaArguments(lua));
        const std::optional<std::string> refusal = game.match().take_last_refusal();
        push_value(lua, refusal ? Value{false} : result);
        if (!refusal) return 1;
        game.match().report(Severity::kWarning, Sandbox::place_of_caller(lua) + "refused: " + *refusal);
        push_value(lua, {*refusal});
        return 2;
    });
}

}  // namespace

void push_game(lua_State* lua, const GameSource& source) {
    if (lua_rawgetp(lua, LUA_REGISTRYINDEX, &source) != LUA_TNIL) return;
    lua_pop(lua, 1);
    *static_cast<const GameSource**>(lua_newuserdatauv(lua, sizeof(const GameSource*), 0)) = &source;
    if (luaL_newmetatable(lua, kGameType) != 0) {
        lua_newtable(lua);
        for (lua_Integer index = 0; const GameMethod& method : kGameMethods) {
            lua_pushinteger(lua, index++);
            lua_pushcclosure(lua, call_game_method, 1);
            lua_setfield(lua, -2, method.name);
        }
        lua_setfield(lua, -2, "__index");
        lua_pushboolean(lua, 0);
        lua_setfield(lua, -2, "__metatable");
    }
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &source);
}

void push_event(lua_State* lua, const GameEvent& event) {
    push_value(lua, event.value());
    if (event.type() != events::Data::kType) return;
    // JSON has them in Base64 if they are not text.
    for (const char* key : {"key", "value"}) {
        push_value(lua, {event.text(key)});
        lua_setfield(lua, -2, key);
    }
}

void require_event_type(std::string_view type) {
#define CRUMPLE_NAME_EVENT(Type, name) #name,
    static const std::vector<std::string_view> types{CRUMPLE_FOR_EACH_EVENT(CRUMPLE_NAME_EVENT)};
    if (std::ranges::count(types, type) != 0) return;
    throw InputError("there is no event " + content::in_quotes(type) + "; the nearest is " +
                     std::string(content::nearest_word(type, types)));
}

void push_player(lua_State* lua, const Player& player) {
    lua_createtable(lua, 0, 4);
    list_fields(player, [lua](const char* key, const std::string& text, FieldForm) {
        lua_pushlstring(lua, text.data(), text.size());
        lua_setfield(lua, -2, key);
    });
}

std::vector<std::string_view> names_of_game_methods() {
    std::vector<std::string_view> names(kGameMethods.size());
    std::ranges::transform(kGameMethods, names.begin(), &GameMethod::name);
    return names;
}

}  // namespace crumple::server
