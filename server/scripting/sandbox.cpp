#include "server/scripting/sandbox.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>
#include <lua.hpp>

#include "content/text/text.h"
#include "crumple/error.h"
#include "server/platform/thread_time.h"

namespace crumple::server {
namespace {

constexpr int kInstructionsPerHook = 1'000;

/// Lua calls no hook inside a finalizer, nor inside the handler of an error that a hook raised, so neither may run a
/// script's code. Its order of keys differs between processes, which would make `crumple run` differ too.
constexpr std::string_view kPrelude = R"lua(
local load, setmetatable, pcall, error, rawget, next, type, sort, rep, getmetatable, pairs =
    load, setmetatable, pcall, error, rawget, next, type, table.sort, string.rep, getmetatable, pairs
dofile, loadfile, warn, string.dump = nil
_G.load = function(chunk, name, _, ...) return load(chunk, name, "t", ...) end
_G.setmetatable = function(object, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then error("a script may not use __gc", 2) end
  return setmetatable(object, meta)
end
local function handled(handler, ok, ...)
  if ok then return true, ... end
  return false, handler((...))
end
xpcall = function(call, handler, ...) return handled(handler, pcall(call, ...)) end
string.rep = function(text, count, between)
  if text == "" and (between or "") == "" then return "" end
  return rep(text, count, between)
end
_G.pairs = function(object)
  local meta = getmetatable(object)
  if type(object) ~= "table" or type(meta) == "table" and meta.__pairs then return pairs(object) end
  local keys, names, others = {}, {}, {}
  for key in next, object do
    local list = type(key) == "number" and keys or type(key) == "string" and names or others
    list[#list + 1] = key
  end
  sort(keys)
  sort(names)
  table.move(names, 1, #names, #keys + 1, keys)
  table.move(others, 1, #others, #keys + 1, keys)
  local at = 0
  return function()
    repeat at = at + 1 until keys[at] == nil or rawget(object, keys[at]) ~= nil
    if keys[at] ~= nil then return keys[at], rawget(object, keys[at]) end
  end
end
)lua";
constexpr std::string_view kPreludeName = "=[built in]";

int add_place(lua_State* lua) {
    const std::string place = Sandbox::place_of_caller(lua);
    std::string message = luaL_tolstring(lua, 1, nullptr);
    if (message.starts_with(kPreludeName.substr(1))) message.erase(0, message.find(": ") + 2);
    const std::size_t colon = message.find(": ");
    const bool has_place = colon != std::string::npos && colon > 0 &&
                           std::isdigit(static_cast<unsigned char>(message[colon - 1])) != 0 &&
                           message[message.find_last_not_of("0123456789", colon - 1) % message.size()] == ':';
    lua_pushstring(lua, (has_place ? message : place + message).c_str());
    return 1;
}

int run_work(lua_State* lua) {
    const auto& work = *static_cast<const std::function<void(lua_State*)>*>(lua_touserdata(lua, 1));
    lua_settop(lua, 0);
    return call_guarded(lua, [&] { return work(lua), 0; });
}

/// Its count is not bounded by any memory, and no hook runs within it.
int move_within_limit(lua_State* lua) {
    const double count =
        static_cast<double>(luaL_checkinteger(lua, 3)) - static_cast<double>(luaL_checkinteger(lua, 2));
    luaL_argcheck(lua, count * 16 < Sandbox::kMaxBytes, 3, "too many elements to move");
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

}  // namespace

int call_guarded(lua_State* lua, const std::function<int()>& work) {
    std::string message;
    try {
        return work();
    } catch (const std::exception& error) {
        message = Sandbox::place_of_caller(lua) + error.what();
    }
    lua_pushlstring(lua, message.data(), message.size());
    return lua_error(lua);
}

Sandbox::Sandbox(std::vector<content::Script> scripts, std::uint64_t seed, std::function<void(std::string_view)> print)
    : scripts_(std::move(scripts)), print_(std::move(print)) {
    lua_ = lua_newstate(allocate, this);
    if (lua_ == nullptr) throw std::bad_alloc();
    *static_cast<Sandbox**>(lua_getextraspace(lua_)) = this;
    const auto error = protect({INT64_MAX, 60}, [&](lua_State* lua) {
        open_libraries(seed);
        for (const content::Script& script : scripts_) {
            load(script);
            lua_pop(lua, 1);
        }
    });
    if (!error) return;
    lua_close(lua_);
    throw InputError(content::printable(*error));
}

Sandbox::~Sandbox() { lua_close(lua_); }

Sandbox& Sandbox::of(lua_State* lua) { return **static_cast<Sandbox**>(lua_getextraspace(lua)); }

void Sandbox::open_libraries(std::uint64_t seed) {
    const std::array<luaL_Reg, 5> libraries{{{LUA_GNAME, luaopen_base},
                                             {LUA_TABLIBNAME, luaopen_table},
                                             {LUA_STRLIBNAME, luaopen_string},
                                             {LUA_MATHLIBNAME, luaopen_math},
                                             {LUA_UTF8LIBNAME, luaopen_utf8}}};
    for (const auto& [name, open] : libraries) luaL_requiref(lua_, name, open, 1);
    lua_getglobal(lua_, LUA_TABLIBNAME);
    lua_getfield(lua_, -1, "move");
    lua_pushcclosure(lua_, move_within_limit, 1);
    lua_setfield(lua_, -2, "move");
    lua_getglobal(lua_, LUA_MATHLIBNAME);
    lua_getfield(lua_, -1, "randomseed");
    lua_pushinteger(lua_, static_cast<lua_Integer>(seed));
    lua_call(lua_, 1, 0);
    lua_register(lua_, "print", print_values);
    lua_newtable(lua_);
    lua_pushcclosure(lua_, require_module, 1);
    lua_setglobal(lua_, "require");
    const std::string name(kPreludeName);
    if (luaL_loadbufferx(lua_, kPrelude.data(), kPrelude.size(), name.c_str(), "t") != LUA_OK) lua_error(lua_);
    lua_call(lua_, 0, 0);
    lua_settop(lua_, 0);
}

void Sandbox::load(const content::Script& script) {
    // Lua's own loader passes over a first line such as "#!/usr/bin/lua".
    const std::string source = (script.source.starts_with('#') ? "--" : "") + script.source;
    if (luaL_loadbufferx(lua_, source.data(), source.size(), ("@" + script.file).c_str(), "t") != LUA_OK)
        lua_error(lua_);
}

void Sandbox::run_main() {
    load(scripts_.front());
    lua_call(lua_, 0, 0);
}

int Sandbox::require_module(lua_State* lua) {
    Sandbox& self = of(lua);
    const char* name = luaL_checkstring(lua, 1);
    const std::string file = content::file_of_module(name);
    const int loaded = lua_upvalueindex(1);
    const int kept = lua_getfield(lua, loaded, file.c_str());
    if (kept == LUA_TLIGHTUSERDATA) return luaL_error(lua, "the module '%s' requires itself, or failed to load", name);
    if (kept != LUA_TNIL) return 1;
    const auto script = std::ranges::find(self.scripts_, file, &content::Script::file);
    if (script == self.scripts_.end()) {
        return luaL_error(
            lua, "there is no module '%s'; it must lie beside the script, and be named in quotes, as in require \"ai\"",
            name);
    }
    lua_pushlightuserdata(lua, &self);
    lua_setfield(lua, loaded, file.c_str());
    self.load(*script);
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    if (lua_isnil(lua, -1)) lua_pushboolean(lua, 1);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, loaded, file.c_str());
    return 1;
}

int Sandbox::print_values(lua_State* lua) {
    constexpr std::size_t kMostBytes = 4'096;
    std::string line;
    for (int index = 1, count = lua_gettop(lua); index <= count && line.size() < kMostBytes; ++index) {
        std::size_t size = 0;
        const char* text = luaL_tolstring(lua, index, &size);
        line.append(index > 1 ? " " : "").append(text, std::min(size, kMostBytes));
        lua_pop(lua, 1);
    }
    of(lua).print_(line);
    return 0;
}

void* Sandbox::allocate(void* sandbox, void* block, std::size_t old_size, std::size_t size) {
    Sandbox& self = *static_cast<Sandbox*>(sandbox);
    // For a new block, Lua passes the kind of object in place of a size.
    const std::size_t held = block != nullptr ? old_size : 0;
    if (size > held && size - held > kMaxBytes - self.bytes_) {
        if (block == nullptr && self.lua_ != nullptr) self.last_place_ = place_of_caller(self.lua_);
        return nullptr;
    }
    // NOLINTBEGIN(cppcoreguidelines-no-malloc): Lua asks for realloc
    void* resized = size > 0 ? std::realloc(block, size) : (std::free(block), nullptr);
    // NOLINTEND(cppcoreguidelines-no-malloc)
    if (resized != nullptr || size == 0) self.bytes_ += size - held;
    return resized;
}

void Sandbox::charge(std::int64_t instructions) {
    used_ += instructions;
    if (used_ > allowance_.instructions) lua_sethook(lua_, count_instructions, LUA_MASKCOUNT, 1);
}

void Sandbox::count_instructions(lua_State* lua, lua_Debug* /*where*/) {
    Sandbox& self = of(lua);
    if (self.exhausted_.empty()) {
        self.used_ += kInstructionsPerHook;
        self.last_place_ = place_of_caller(lua);
        const double now = thread_seconds();
        self.started_ = self.started_.value_or(now);
        if (self.used_ > self.allowance_.instructions) {
            self.exhausted_ = fmt::format("{}this call has passed its limit of {} instructions", self.last_place_,
                                          self.allowance_.instructions);
        } else if (now - *self.started_ > self.allowance_.seconds) {
            self.exhausted_ =
                fmt::format("{}this call has passed its limit of {} s", self.last_place_, self.allowance_.seconds);
        } else {
            return;
        }
    }
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
    lua_pushstring(lua, self.exhausted_.c_str());
    lua_error(lua);
}

std::string Sandbox::place_of_caller(lua_State* lua) {
    lua_Debug frame{};
    for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
        lua_getinfo(lua, "Sl", &frame);
        if (frame.currentline > 0 && frame.source[0] == '@')
            return fmt::format("{}:{}: ", frame.source + 1, frame.currentline);
    }
    return {};
}

std::optional<std::string> Sandbox::protect(const Allowance& allowance, const std::function<void(lua_State*)>& work) {
    allowance_ = allowance;
    used_ = 0;
    started_.reset();
    exhausted_.clear();
    last_place_.clear();
    lua_sethook(lua_, count_instructions, LUA_MASKCOUNT, kInstructionsPerHook);
    lua_pushcfunction(lua_, add_place);
    lua_pushcfunction(lua_, run_work);
    lua_pushlightuserdata(lua_,
                          const_cast<void*>(static_cast<const void*>(&work)));  // NOLINT(*-const-cast): it is only read
    const int status = lua_pcall(lua_, 1, 0, 1);
    std::optional<std::string> error;
    if (!exhausted_.empty()) {
        error = exhausted_;
    } else if (status == LUA_ERRMEM) {
        error = fmt::format("{}the script has passed its limit of {} MiB of memory",
                            last_place_.empty() ? scripts_.front().file + ": " : last_place_, kMaxBytes >> 20);
    } else if (status != LUA_OK) {
        error = lua_type(lua_, -1) == LUA_TSTRING ? lua_tostring(lua_, -1) : "an error without a message";
    }
    lua_settop(lua_, 0);
    return error;
}

}  // namespace crumple::server
