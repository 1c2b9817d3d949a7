// Between Lua's values and ours. Each of these may raise a Lua error.
#pragma once

#include <string>
#include <vector>

#include "content/text/value.h"

struct lua_State;

namespace crumple::server {

void push_value(lua_State* lua, const content::Value& value);

/// A call's arguments, counted from 1 after the object whose method it is.
class LuaArguments {
public:
    explicit LuaArguments(lua_State* lua, int skipped = 1) : lua_(lua), skipped_(skipped) {}

    bool has(int position) const;
    bool is_table(int position) const;
    std::string text(int position) const;
    std::string text_or(int position, const char* otherwise) const {
        return has(position) ? text(position) : otherwise;
    }
    /// For data: a number becomes its text, true becomes "true", and nil and false are empty.
    std::string bytes(int position) const;
    double number(int position) const;
    std::int64_t integer(int position) const;
    bool flag(int position) const;
    /// One text, a list of them, or nil for none.
    std::vector<std::string> texts(int position) const;
    /// An id, or a table that has one.
    std::string player(int position) const;
    /// A table with only the keys 1 to N is a list, and so is an empty one. Throws InputError for what no scene could
    /// hold.
    content::Value value(int position) const;

private:
    lua_State* lua_;
    int skipped_;
};

}  // namespace crumple::server
