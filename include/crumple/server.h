// Hosting from a game's own program. Link Crumple::server.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "crumple/rules.h"

namespace crumple {

/// The whole `main` of a dedicated server: `crumple serve`, with all of its options, and these rules.
/// It takes over the process's signals, and returns the exit code.
int serve(int argc, const char* const* argv, const RuleBook& rules);

/// Paths are UTF-8.
struct LocalServerOptions {
    /// A built-in scene or a file.
    std::string scene = "derby";
    RuleBook rules;
    /// HOST:PORT, for UDP. Port 0 picks a free one.
    std::string listen = "127.0.0.1:0";
    /// The address that tokens name, if it is not `listen`.
    std::string public_address;
    /// Where the rules' `change_scene` finds NAME.toml.
    std::string scene_folder;
    /// A file to record the session in, which is replaced. Empty records nothing.
    std::string log;
    /// Takes each warning and error, on any thread.
    std::function<void(const std::string& message)> on_problem;
};

struct TokenOptions {
    bool spectator = false;
    /// A later token with the same name takes the same seat. Empty for a guest.
    std::string player;
    /// Up to 128 bytes for the rules.
    std::string data;
};

/// One session inside a player's process, on threads of its own. It serves no HTTP and leaves signals alone.
/// Any thread may use it.
class LocalServer {
public:
    /// Throws InputError.
    explicit LocalServer(const LocalServerOptions& options = {});
    LocalServer(LocalServer&& other) noexcept;
    LocalServer& operator=(LocalServer&& other) noexcept;
    /// Tells the clients, and closes the log.
    ~LocalServer();

    /// For one Client, here or on another machine, within 30 seconds. Throws InputError.
    std::vector<std::uint8_t> token(const TokenOptions& options = {}) const;
    /// False once the rules have ended the session, or it has failed.
    bool is_running() const;

private:
    struct Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace crumple
