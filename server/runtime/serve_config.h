#pragma once

#include <map>
#include <set>

#include "server/platform/options.h"
#include "server/recovery/log_archiver.h"
#include "server/runtime/server.h"

namespace crumple::server {

/// The options of a dedicated server. A flag wins over its environment variable, and that over its key in the file.
class ServeConfig {
public:
    using Environment = std::function<const char*(const char* name)>;

    ServeConfig();
    ServeConfig(const ServeConfig&) = delete;
    ServeConfig& operator=(const ServeConfig&) = delete;

    /// Adds the flags, which write to this object.
    void declare(Options& options);
    /// After the flags: reads the environment and the file, and fills in `server` but for what needs the data folder.
    /// Throws InputError, which names the place.
    void complete(const Environment& environment);

    std::string scene;
    std::string admin_token_file;
    bool journal_as_json = false;
    bool names_web_folder = false;
    double grace_seconds = 0;
    /// Of the sidecar's REST API, if it runs under Agones.
    std::optional<std::uint16_t> agones_port;
    LogPolicy logs;
    ServerSettings server;

private:
    void read_environment(const Environment& environment);
    void read_config_file();
    /// Unless something that wins over this has set it.
    void set(const Option& option, const std::string& word, const std::string& place);
    /// For an error: the variable or the file's line that set a flag's option, or else the flag.
    std::string place_of(const std::string& flag) const;

    std::vector<Option> options_;
    std::set<std::string> given_;
    std::map<std::string, std::string> places_;
    std::string config_;
    std::string listen_ = "127.0.0.1:7777";
    std::string http_ = "127.0.0.1:8080";
    std::string public_address_;
    std::string data_ = "crumple-data";
    std::string scenes_;
    std::string web_;
    std::string trusted_proxies_;
    std::string key_file_;
    std::string log_upload_;
    std::string journal_format_ = "text";
    bool no_resume_ = false;
    std::int64_t seat_hold_seconds_ = server.sessions.settings.seat_hold / std::chrono::seconds(1);
    double memory_megabytes_ = static_cast<double>(server.sessions.settings.memory_bytes) / 1e6;
    double roll_megabytes_ = 64;
};

}  // namespace crumple::server
