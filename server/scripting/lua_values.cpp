#include "server/scripting/lua_values.h"

#include <algorithm>

#include <lua.hpp>

#include "crumple/error.h"
#include "server/scripting/sandbox.h"

namespace crumple::server {
namespace {

using content::Value;

class LuaReader {
public:
    explicit LuaReader(lua_State* lua) : lua_(lua) {}

    Value read(int index, std::size_t depth) {
        // A table can hold itself, or the same table many times over.
        constexpr std::size_t kMostBytes = 16 << 20;
        bytes_ += sizeof(Value::Member) + (lua_type(lua_, index) == LUA_TSTRING ? lua_rawlen(lua_, index) : 0);
        if (depth > content::kMaxNesting || bytes_ > kMostBytes)
            throw InputError("a table may nest 64 deep, and hold 16 MiB");
        Sandbox::of(lua_).charge(5);
        switch (lua_type(lua_, index)) {
            case LUA_TNONE:
            case LUA_TNIL:
                return {};
            case LUA_TBOOLEAN:
                return {lua_toboolean(lua_, index) != 0};
            case LUA_TNUMBER:
                return lua_isinteger(lua_, index) != 0 ? Value{std::int64_t{lua_tointeger(lua_, index)}}
                                                       : Value{lua_tonumber(lua_, index)};
            case LUA_TSTRING:
                return {std::string(lua_tostring(lua_, index), lua_rawlen(lua_, index))};
            case LUA_TTABLE:
                return read_table(lua_absindex(lua_, index), depth + 1);
            default:
                throw InputError(std::string("a ") + luaL_typename(lua_, index) + " cannot be given here");
        }
    }

private:
    Value read_table(int index, std::size_t depth) {
        luaL_checkstack(lua_, 3, nullptr);
        Value::Table table;
        std::size_t items = 0;
        for (lua_pushnil(lua_); lua_next(lua_, index) != 0; lua_pop(lua_, 1)) {
            if (lua_type(lua_, -2) == LUA_TSTRING) {
                table.push_back({std::string(read(-2, depth).text()), read(-1, depth)});
            } else {
                ++items;
            }
        }
        if (items > 0 && (!table.empty() || items != lua_rawlen(lua_, index))) {
            throw InputError("a table must be a list without gaps, or have only names as keys");
        }
        std::ranges::sort(table, {}, &Value::Member::key);
        if (!table.empty()) return {std::move(table)};
        Value::List list;
        for (std::size_t item = 1; item <= items; ++item, lua_pop(lua_, 1)) {
            lua_rawgeti(lua_, index, static_cast<lua_Integer>(item));
            list.push_back(read(-1, depth));
        }
        return {std::move(list)};
    }

    lua_State* lua_;
    std::size_t bytes_ = 0;
};

}  // namespace

void push_value(lua_State* lua, const Value& value) {
    luaL_checkstack(lua, 3, nullptr);
    if (const auto* text = value.as<std::string>()) {
        lua_pushlstring(lua, text->data(), text->size());
    } else if (const auto* real = value.as<double>()) {
        lua_pushnumber(lua, *real);
    } else if (const auto* whole = value.as<std::int64_t>()) {
        lua_pushinteger(lua, *whole);
    } else if (const auto* flag = value.as<bool>()) {
        lua_pushboolean(lua, *flag ? 1 : 0);
    } else if (const auto* list = value.as<Value::List>()) {
        lua_createtable(lua, static_cast<int>(list->size()), 0);
        for (lua_Integer index = 0; const Value& item : *list) {
            push_value(lua, item);
            lua_rawseti(lua, -2, ++index);
        }
    } else if (const auto* table = value.as<Value::Table>()) {
        lua_createtable(lua, 0, static_cast<int>(table->size()));
        for (const auto& [key, member] : *table) {
            lua_pushlstring(lua, key.data(), key.size());
            push_value(lua, member);
            lua_rawset(lua, -3);
        }
    } else {
        lua_pushnil(lua);
    }
}

bool LuaArguments::has(int position) const { return !lua_isnoneornil(lua_, position + skipped_); }
bool LuaArguments::is_table(int position) const { return lua_istable(lua_, position + skipped_); }
double LuaArguments::number(int position) const { return luaL_checknumber(lua_, position + skipped_); }
std::int64_t LuaArguments::integer(int position) const { return luaL_checkinteger(lua_, position + skipped_); }
bool LuaArguments::flag(int position) const { return lua_toboolean(lua_, position + skipped_) != 0; }
Value LuaArguments::value(int position) const { return LuaReader(lua_).read(position + skipped_, 0); }

std::string LuaArguments::text(int position) const {
    std::size_t size = 0;
    const char* bytes = luaL_checklstring(lua_, position + skipped_, &size);
    Sandbox::of(lua_).charge(static_cast<std::int64_t>(size / 4));
    return {bytes, size};
}

std::string LuaArguments::bytes(int position) const {
    if (!flag(position)) return {};
    // Lua would write 100 / 2 as "50.0", which is no integer.
    int is_whole = 0;
    const lua_Integer whole = lua_tointegerx(lua_, position + skipped_, &is_whole);
    if (is_whole != 0 && lua_type(lua_, position + skipped_) == LUA_TNUMBER) return std::to_string(whole);
    return lua_isboolean(lua_, position + skipped_) ? "true" : text(position);
}

std::vector<std::string> LuaArguments::texts(int position) const {
    if (!has(position)) return {};
    if (!is_table(position)) return {text(position)};
    const Value list = value(position);
    const auto* items = list.as<Value::List>();
    const bool are_texts = items != nullptr && std::ranges::all_of(*items, [](const Value& item) {
                               return item.as<std::string>() != nullptr;
                           });
    luaL_argcheck(lua_, are_texts, position + skipped_, "a list of texts expected");
    std::vector<std::string> all;
    for (const Value& item : std::get<Value::List>(list.data)) all.emplace_back(item.text());
    return all;
}

std::string LuaArguments::player(int position) const {
    if (is_table(position)) {
        lua_getfield(lua_, position + skipped_, "id");
        lua_replace(lua_, position + skipped_);
    }
    return text(position);
}

}  // namespace crumple::server
