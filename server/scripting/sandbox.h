#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "content/text/scripts.h"

struct lua_State;
struct lua_Debug;

namespace crumple::server {

/// A Lua state that reaches no file, process or network, and cannot run away. Lua is built as C++, so its errors
/// unwind our frames as exceptions do.
class Sandbox {
public:
    static constexpr std::size_t kMaxBytes = 64 << 20;

    /// The first script is the one that run_main() runs, and the rest are modules. Throws InputError if one does not
    /// compile.
    Sandbox(std::vector<content::Script> scripts, std::uint64_t seed, std::function<void(std::string_view)> print);
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;
    ~Sandbox();

    static Sandbox& of(lua_State* lua);

    struct Allowance {
        std::int64_t instructions = 0;
        /// Of the processor, since one instruction can be a slow call into the game.
        double seconds = 0;
    };
    /// Runs work that may raise a Lua error. Returns that error, which starts "FILE:LINE: ".
    std::optional<std::string> protect(const Allowance& allowance, const std::function<void(lua_State*)>& work);
    /// Within protect().
    void run_main();
    /// By the last protect().
    std::int64_t instructions_used() const { return used_; }
    /// Counts work that a script has asked for.
    void charge(std::int64_t instructions);

    /// "FILE:LINE: " of the script that is running.
    static std::string place_of_caller(lua_State* lua);

private:
    static void* allocate(void* sandbox, void* block, std::size_t old_size, std::size_t size);
    static void count_instructions(lua_State* lua, lua_Debug* /*where*/);
    static int require_module(lua_State* lua);
    static int print_values(lua_State* lua);
    void open_libraries(std::uint64_t seed);
    void load(const content::Script& script);

    std::vector<content::Script> scripts_;
    std::function<void(std::string_view)> print_;
    lua_State* lua_ = nullptr;
    std::size_t bytes_ = 0;
    Allowance allowance_;
    std::int64_t used_ = 0;
    std::optional<double> started_;
    /// Why the present call must end, which no pcall can then prevent.
    std::string exhausted_;
    /// Lua calls no handler when it runs out of memory.
    std::string last_place_;
};

/// Makes a C++ exception a Lua error at the caller's line. One of Lua's own passes through.
int call_guarded(lua_State* lua, const std::function<int()>& work);

}  // namespace crumple::server
