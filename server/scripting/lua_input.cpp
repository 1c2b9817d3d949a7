#include "server/scripting/lua_input.h"

#include <lua.hpp>

#include "content/text/text.h"
#include "server/bindings/from_value.h"
#include "server/scripting/lua_values.h"
#include "server/scripting/sandbox.h"

namespace crumple::server {
namespace {

using content::Value;

constexpr const char* kInputType = "crumple.Input";

/// Its user value is a table of the lists that have been handed out, which the script may change in place.
struct LuaInput : EditedInput {
    protocol::ControlSet seen = 0;
};
static_assert(std::is_trivially_destructible_v<LuaInput>);

template <class Visitor>
void with_control(Input& input, std::string_view name, const Visitor& visit) {
    bool is_known = false;
    list_fields(input, [&](std::string_view key, auto& field, FieldForm) {
        if (key == name) visit(field);
        is_known = is_known || key == name;
    });
    if (is_known) return;
    std::vector<std::string_view> keys;
    list_fields(input, [&](std::string_view key, auto&, FieldForm) { keys.push_back(key); });
    throw InputError("an input has no field " + content::in_quotes(name) + "; it has " + content::joined(keys, ", "));
}

template <class Control>
bool suits(const Value& value, const Control& control) {
    if constexpr (std::same_as<Control, bool>) {
        return value.as<bool>() != nullptr || value.as<std::monostate>() != nullptr;
    } else if constexpr (std::same_as<Control, Posture>) {
        return std::ranges::count(kPostureNames, value.text()) != 0;
    } else if constexpr (std::is_arithmetic_v<Control>) {
        return std::integral<Control> ? value.integer().has_value() : value.number().has_value();
    } else if constexpr (std::ranges::range<Control>) {
        const auto* list = value.as<Value::List>();
        return list != nullptr && list->size() <= control.size() &&
               std::ranges::all_of(*list, [](const Value& item) { return suits(item, 0.0); });
    } else {
        return value.as<std::monostate>() != nullptr || suits(value, typename Control::value_type{});
    }
}

void set_control(Input& input, std::string_view name, const Value& value) {
    with_control(input, name, [&]<class Control>(Control& control) {
        if (!suits(value, control))
            throw InputError("an input's " + std::string(name) + " cannot be " + value.describe());
        control = from_value<Control>(value);
    });
}

protocol::ControlSet bits_of_control(std::string_view name) {
    static const auto bits = [] {
        std::map<std::string_view, protocol::ControlSet> all;
        const Input input;
        list_fields(input, [&](std::string_view key, auto&, FieldForm) { all[key] = protocol::controls_named(key); });
        return all;
    }();
    return bits.at(name);
}

LuaInput& input_at(lua_State* lua, int index) {
    return *static_cast<LuaInput*>(luaL_checkudata(lua, index, kInputType));
}

/// Keeps the value on top of the stack under the key at place 2, if it is a list, and else forgets that key.
void remember_list(lua_State* lua) {
    const int value = lua_gettop(lua);
    if (lua_getiuservalue(lua, 1, 1) != LUA_TTABLE && lua_istable(lua, value)) {
        lua_newtable(lua);
        lua_pushvalue(lua, -1);
        lua_setiuservalue(lua, 1, 1);
    }
    if (lua_istable(lua, -1)) {
        lua_pushvalue(lua, 2);
        lua_istable(lua, value) ? lua_pushvalue(lua, value) : lua_pushnil(lua);
        lua_rawset(lua, -3);
    }
    lua_settop(lua, value);
}

int read_control(lua_State* lua) {
    return call_guarded(lua, [lua] {
        LuaInput& own = input_at(lua, 1);
        const char* name = luaL_checkstring(lua, 2);
        if (lua_getiuservalue(lua, 1, 1) == LUA_TTABLE && lua_getfield(lua, -1, name) == LUA_TTABLE) return 1;
        with_control(own.input, name, [lua](const auto& control) { push_value(lua, to_value(control)); });
        own.seen |= bits_of_control(name);
        remember_list(lua);
        return 1;
    });
}

int write_control(lua_State* lua) {
    return call_guarded(lua, [lua] {
        LuaInput& own = input_at(lua, 1);
        const char* name = luaL_checkstring(lua, 2);
        set_control(own.input, name, LuaArguments(lua).value(2));
        own.forced |= bits_of_control(name) & ~own.seen;
        remember_list(lua);
        return 0;
    });
}

int list_controls(lua_State* lua) {
    const Input input = edited_input(lua, 1).input;
    input_at(lua, 1).seen = ~protocol::ControlSet{0};
    lua_getglobal(lua, "pairs");
    push_value(lua, to_value(input, Zeros::kKeep));
    lua_call(lua, 1, 3);
    return 3;
}

}  // namespace

void push_input(lua_State* lua, const Input& input) {
    new (lua_newuserdatauv(lua, sizeof(LuaInput), 1)) LuaInput{{input}};
    if (luaL_newmetatable(lua, kInputType) != 0) {
        const std::array<luaL_Reg, 4> methods{
            {{"__index", read_control},
             {"__newindex", write_control},
             {"__pairs", [](lua_State* own) { return call_guarded(own, [own] { return list_controls(own); }); }},
             {}}};
        luaL_setfuncs(lua, methods.data(), 0);
        lua_pushboolean(lua, 0);
        lua_setfield(lua, -2, "__metatable");
    }
    lua_setmetatable(lua, -2);
}

EditedInput edited_input(lua_State* lua, int index) {
    EditedInput edited = input_at(lua, index);
    if (lua_getiuservalue(lua, index, 1) == LUA_TTABLE) {
        for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1))
            set_control(edited.input, lua_tostring(lua, -2), LuaArguments(lua, 0).value(lua_gettop(lua)));
    }
    lua_pop(lua, 1);
    return edited;
}

Input input_of(const Value& table) {
    Input input;
    const auto* members = table.as<Value::Table>();
    const auto* list = table.as<Value::List>();
    if (members == nullptr && table.as<std::monostate>() == nullptr && (list == nullptr || !list->empty()))
        throw InputError("an input must be a table of its fields");
    for (const auto& [name, value] : members != nullptr ? *members : Value::Table{}) set_control(input, name, value);
    return input;
}

}  // namespace crumple::server
