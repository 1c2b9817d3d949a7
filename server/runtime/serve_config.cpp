#include "server/runtime/serve_config.h"

#include <sstream>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/reading/field.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "server/api/web_page.h"
#include "server/http/url.h"
#include "server/platform/secrets.h"
#include "server/platform/usable_cores.h"
#include "server/runtime/log_upload.h"

namespace crumple::server {
namespace {

constexpr std::size_t kMaxConfigBytes = 1 << 20;
/// The rest is for the network, the logs, and the ticks in which much breaks.
constexpr double kShareOfCoresForTicks = 0.7;
/// The sidecar of every Agones pod listens there, on every interface.
constexpr std::uint16_t kAgonesHealthPort = 8080;
constexpr std::uint16_t kHttpPortUnderAgones = 8081;
/// What a pod has if it asks for nothing.
constexpr double kKubernetesGraceSeconds = 30;

/// "--max-sessions N" gives "max_sessions".
std::string key_of(const Option& option) {
    std::string key = content::lower_case(option.name());
    key.erase(0, key.find_first_not_of('-'));
    std::ranges::replace(key, '-', '_');
    return key;
}

bool names_a_path(const Option& option, const std::string& word) {
    if (word.empty()) return false;
    if (option.usage == "SCENE") return !content::built_in_text("scenes", word);
    if (option.usage.ends_with(" PROGRAM")) return word.find('/') != std::string::npos;
    return option.usage.ends_with(" FILE") || option.usage.ends_with(" DIR") || option.usage.ends_with(" FOLDER");
}

std::vector<protocol::Address> read_hosts(const std::string& list) {
    std::vector<protocol::Address> hosts;
    std::istringstream words(list);
    for (std::string word; std::getline(words, word, ',');) {
        const std::optional<protocol::Address> host = parse_host(word);
        if (!host) throw InputError(content::in_quotes(word) + " is not an IP address, such as 127.0.0.1 or ::1");
        hosts.push_back(*host);
    }
    return hosts;
}

template <class Action>
auto at_place(std::string_view place, const Action& action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", place, error.what()));
    }
}

}  // namespace

ServeConfig::ServeConfig() {
    server.capacity.max_load = std::round(usable_cores() * kShareOfCoresForTicks * 100) / 100;
}

void ServeConfig::declare(Options& options) {
    SessionSettings& sessions = server.sessions.settings;
    options.text("SCENE", scene, "A scene file or a built-in scene, to host as the session \"default\"");
    options.text("--config FILE", config_, "A TOML file of these options, such as max_sessions = 8");
    options.text("--listen HOST:PORT", listen_, "The UDP address for players; port 0 picks a free one");
    options.text("--http HOST:PORT", http_, "The address for browsers, tokens, administration, probes and metrics");
    options.text("--trusted-proxy ADDRESS", trusted_proxies_,
                 "Believe X-Forwarded-For from this IP address, or these, with commas between");
    options.text("--web FOLDER", web_, "The browser client to serve at /play/ (default: the one built or installed)");
    options.text("--public-address HOST:PORT", public_address_,
                 "The UDP address that tokens name, if it is not --listen");
    options.text("--data DIR", data_, "The folder for logs, from which sessions are resumed");
    options.text("--scenes DIR", scenes_, "A folder of NAME.toml scenes that new sessions may name");
    options.flag("--open", server.api.open, "Let anyone see the lobby and ask for a player's or spectator's token");
    options.flag("--no-resume", no_resume_, "Resume no session, and end this server's when it stops");
    options.text("--admin-token-file FILE", admin_token_file,
                 "The bearer token for /v1 (default DIR/admin-token, made if missing)");
    options.text("--key-file FILE", key_file_, "The 32-byte key shared with an outside token issuer (default: random)");
    options.integer("--token-lifetime SECONDS", server.token_lifetime_seconds, 5, 3600,
                    "How long a token lasts; an outside issuer must match it");
    options.identifier("--protocol-id N", server.protocol_id,
                       "The netcode protocol id; an outside issuer must match it");
    options.integer("--seat-hold SECONDS", seat_hold_seconds_, 0, 86'400,
                    "How long an absent player's seat waits for them");
    options.number("--client-kbps N", sessions.client_kbps, 40, 300, "The most that each client is sent on average");
    options.number("--interest-radius METRES", sessions.interest_radius, 30, 1e6,
                   "Further from a client than this, a moving body is sent only every two seconds");
    options.integer("--max-sessions N", server.capacity.max_sessions, 1, 1024, "Further sessions get 503");
    options.number("--max-load CORES", server.capacity.max_load, 0, 4096,
                   "A new session gets 503 if it would take the reserved load past this");
    options.number("--seat-load CORES", sessions.seat_load, 0, 1,
                   "The load to reserve for each seat, at 60 ticks a second");
    options.number("--session-memory-mb N", memory_megabytes_, 1, 1e6,
                   "A session fails if its contacts, data and new bodies and types need more");
    options.number("--idle-timeout SECONDS", server.capacity.idle_timeout, 0, 1e9,
                   "End a session, but for \"default\", that has had no client for this long; 0 is never");
    options.number("--guest-rate N", server.api.guest_rate, 1, 1e6,
                   "Requests a second from one address without the admin token");
    options.number("--log-roll-mb N", roll_megabytes_, 0.001, 1e6, "Begin a new log file past this size");
    options.number("--log-keep-days N", logs.keep_days, 0, 1e6, "Remove closed logs past this age; 0 is never");
    options.number("--log-keep-mb N", logs.keep_megabytes, 0, 1e12,
                   "Remove the oldest closed logs past this total; 0 is never");
    options.text("--log-program PROGRAM", logs.program, "Run this with the path of each closed log");
    options.text("--log-upload URL", log_upload_,
                 "Upload each closed log to this bucket and prefix of S3-compatible storage");
    options
        .number("--grace-period SECONDS", grace_seconds, 0, 86'400,
                "On SIGTERM, drain and exit within this time (default 0, or 30 under Agones)")
        .default_text.clear();
    options.text("--journal-format FORMAT", journal_format_, "text or json, for the lines on standard error");
    options.execution(sessions.execution);
    options.paragraph(
        "Each option is also an environment variable, such as CRUMPLE_MAX_SESSIONS. A flag wins over its variable, and "
        "that over the file.");
    options.paragraph(
        "It prints its addresses once it is ready. SIGTERM or Ctrl-C closes every log and exits, and the next start "
        "resumes the sessions. SIGUSR1 drains it.");
    options_ = options.all();
    for (Option& option : options.all()) {
        option.set = [this, key = key_of(option), inner = option.set](const std::string& word) {
            given_.insert(key);
            inner(word);
        };
    }
}

void ServeConfig::set(const Option& option, const std::string& word, const std::string& place) {
    if (!given_.insert(key_of(option)).second) return;
    places_.emplace(option.name(), place);
    at_place(place, [&] { option.set(word); });
}

std::string ServeConfig::place_of(const std::string& flag) const {
    const auto place = places_.find(flag);
    return place == places_.end() ? flag : place->second;
}

void ServeConfig::read_environment(const Environment& environment) {
    for (const Option& option : options_) {
        std::string name = "CRUMPLE_";
        for (const char letter : key_of(option)) name += static_cast<char>(std::toupper(letter));
        const char* word = environment(name.c_str());
        if (word != nullptr && *word != 0) set(option, word, name);
    }
}

void ServeConfig::read_config_file() {
    const std::string source = content::printable(config_);
    const content::Document document{source, std::filesystem::path(config_).parent_path(),
                                     content::parse_toml(content::read_file(config_, kMaxConfigBytes), source)};
    std::map<std::string, const Option*> by_key;
    for (const Option& option : options_) by_key[key_of(option)] = &option;
    by_key.erase("config");
    content::Keys keys;
    for (const auto& [key, option] : by_key) keys.emplace_back(key);
    for (const auto& member : content::Field(document).allow_keys(keys).members()) {
        const Option& option = *by_key.at(member.first);
        const content::Field& value = member.second;
        const std::string word = value.word();
        set(option, names_a_path(option, word) ? (document.folder / word).string() : word,
            fmt::format("{}:{}: {}", source, value.line(), member.first));
    }
}

void ServeConfig::complete(const Environment& environment) {
    read_environment(environment);
    if (!config_.empty()) read_config_file();
    server.udp = at_place(place_of("--listen"), [&] { return resolve_address(listen_); });
    server.http = at_place(place_of("--http"), [&] { return resolve_address(http_); });
    server.trusted_proxies = at_place(place_of("--trusted-proxy"), [&] { return read_hosts(trusted_proxies_); });
    server.api.web_folder = web_.empty() ? default_web_folder() : std::filesystem::path(web_);
    names_web_folder = !web_.empty();
    if (!public_address_.empty()) {
        server.public_addresses = {
            at_place(place_of("--public-address"), [&] { return resolve_address(public_address_); })};
    }
    if (const char* port = environment("AGONES_SDK_HTTP_PORT"); port != nullptr && *port != 0) {
        agones_port =
            static_cast<std::uint16_t>(content::parse_integer(port, {1, UINT16_MAX}, "AGONES_SDK_HTTP_PORT to be"));
        if (server.http->port == kAgonesHealthPort) server.http->port = kHttpPortUnderAgones;
        if (!given_.contains("grace_period")) grace_seconds = kKubernetesGraceSeconds;
    }
    if (!log_upload_.empty())
        logs.upload = at_place(place_of("--log-upload"), [&] { return LogUpload(log_upload_, environment); });
    if (journal_format_ != "text" && journal_format_ != "json") {
        throw InputError(place_of("--journal-format") + ": expected text or json, not " +
                         content::in_quotes(journal_format_));
    }
    journal_as_json = journal_format_ == "json";
    std::error_code error;
    if (!scenes_.empty() && !std::filesystem::is_directory(scenes_, error)) {
        throw InputError(place_of("--scenes") + ": " + content::in_quotes(scenes_) + " is not a folder");
    }
    if (!key_file_.empty()) server.key = read_key(key_file_);
    if (!admin_token_file.empty()) server.api.admin_token = read_admin_token(admin_token_file);
    if (!scenes_.empty()) server.api.scene_folders.emplace_back(scenes_);
    if (!scene.empty() && !content::built_in_text("scenes", scene)) {
        server.api.scene_folders.push_back(content::folder_of(content::resolve_path({}, scene)));
    }
    SessionFactory& sessions = server.sessions;
    sessions.settings.seat_hold = std::chrono::seconds(seat_hold_seconds_);
    sessions.settings.memory_bytes = static_cast<std::size_t>(memory_megabytes_ * 1e6);
    sessions.data_folder = data_;
    sessions.scene_folder = scenes_;
    sessions.default_scene_name = content::resolve_path({}, scene).stem();
    sessions.keeps_sessions = !no_resume_;
    sessions.roll_bytes = static_cast<std::uint64_t>(roll_megabytes_ * 1e6);
}

}  // namespace crumple::server
