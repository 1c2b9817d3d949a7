#pragma once

#include <atomic>
#include <filesystem>
#include <future>

#include <fmt/core.h>

#include "cli/session_requests.h"
#include "client/bots/bot_fleet.h"
#include "protocol/transport/crypto.h"
#include "server/runtime/server.h"

namespace crumple::cli {

/// One scene on a server of its own, on free ports of loopback, for `play` and `demo`.
class LocalGame {
public:
    struct Ending {
        int bots = 0;
        client::FleetReport fleet;
        server::SessionStatus session;
    };

    /// Throws InputError.
    LocalGame(const content::LoadedScene& scene, const std::filesystem::path& log,
              const std::filesystem::path& scene_folder = {});
    LocalGame(const LocalGame&) = delete;
    LocalGame& operator=(const LocalGame&) = delete;
    ~LocalGame() { stopping_ = true; }

    /// With an admin token that nothing else knows.
    const SessionAddress& address() const { return address_; }
    const server::Server& server() const { return server_; }
    int seats() const { return seats_; }
    std::vector<protocol::Bytes> player_tokens(int count) const;

    /// They drive on another thread until the end. Only the first call counts.
    void start_bots(int count);
    /// The world and its data go on. Returns false if the session has ended, or gone on to other rules.
    bool reload_rules(const content::RulesChoice& rules);
    /// Stops those bots, ends the session and closes its log.
    Ending end();

private:
    SessionAddress address_;
    server::Server server_;
    int seats_ = 0;
    int bots_ = 0;
    std::atomic<bool> stopping_ = false;
    /// Last, since its end waits for the thread.
    std::future<client::FleetReport> fleet_;
};

/// Holds the log of a session that is not being recorded.
class TemporaryFolder {
public:
    TemporaryFolder()
        : path_(std::filesystem::temp_directory_path() / fmt::format("crumple-{:016x}", protocol::random_id())) {
        create_directory(path_);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace crumple::cli
