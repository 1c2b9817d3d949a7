#include "server/runtime/serve.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/reading/document.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "protocol/assets/blob.h"
#include "server/api/web_page.h"
#include "server/platform/descriptors.h"
#include "server/platform/folder_lock.h"
#include "server/platform/journal_writer.h"
#include "server/platform/secrets.h"
#include "server/platform/stop_signal.h"
#include "server/recovery/crash_note.h"
#include "server/rules/rule_book.h"
#include "server/runtime/agones.h"

namespace crumple::server {
namespace {

using namespace std::chrono_literals;

/// For all of the last logs together, when there is no grace period to spend on them.
constexpr protocol::Duration kTimeForLastLogs = 5s;
/// Enough for every WebSocket, HTTP connection and log. Most systems start a process with 1,024.
constexpr std::size_t kDescriptors = 8192;

/// The same for the same scene on any build and at any path.
std::string origin_of(const std::string& scene) {
    if (content::built_in_text("scenes", scene)) return scene;
    const std::string text = content::read_file(content::resolve_path({}, scene), content::kMaxDocumentBytes);
    return protocol::to_base64(protocol::digest_of(protocol::Bytes(text.begin(), text.end())).bytes);
}

std::shared_ptr<const DefaultScene> load_default_scene(const ServeConfig& config) {
    if (config.scene.empty()) return nullptr;
    content::LoadedScene loaded = content::load_scene(config.scene);
    try {
        make_rules(config.server.sessions.settings.rule_book, loaded.rules);
    } catch (const InputError& error) {
        throw InputError(content::printable(config.scene) + ": " + error.what());
    }
    for (const std::string& warning : loaded.warnings)
        config.server.journal(Severity::kWarning, {"scene_warning", warning});
    return std::make_shared<DefaultScene>(DefaultScene{std::move(loaded), origin_of(config.scene)});
}

void read_stored_secrets(ServeConfig& config) {
    ServerSettings& settings = config.server;
    const std::filesystem::path secret = settings.sessions.data_folder / "resume-secret";
    try {
        settings.resume_secret = read_or_create_key(system_disk(), secret);
    } catch (const DiskError& error) {
        // The stored sessions are worth more than the next restart's credentials.
        if (!error.is_full()) throw;
        settings.journal(Severity::kError,
                         {"disk_low", std::string(error.what()) + ", so no client outlasts a restart"});
    }
    if (!config.admin_token_file.empty()) return;
    const std::filesystem::path file = settings.sessions.data_folder / "admin-token";
    settings.api.admin_token = read_or_create_admin_token(file);
    settings.journal(Severity::kInfo, {"admin_token", "the admin token is in " + content::printable(file.string())});
}

std::optional<AgonesSidecar> find_sidecar(ServeConfig& config) {
    if (!config.agones_port) return std::nullopt;
    ServerSettings& settings = config.server;
    AgonesSidecar sidecar(*config.agones_port, settings.journal);
    while (settings.public_addresses.empty() && !stop_requested()) {
        if (const auto address = sidecar.public_address()) {
            settings.public_addresses = {*address};
        } else {
            std::this_thread::sleep_for(250ms);
        }
    }
    return sidecar;
}

void announce(const Server& server, const ServeConfig& config) {
    fmt::print("listening on udp://{} and http://{}\n", to_string(server.udp_address()),
               to_string(server.http_address()));
    const std::filesystem::path& folder = config.server.api.web_folder;
    if (has_web_page(folder)) {
        protocol::Address page = server.http_address();
        if (page.octets == protocol::Address{}.octets) page = server.public_addresses().front();
        page.port = server.http_address().port;
        fmt::print("play at http://{}/play/\n", to_string(page));
    } else if (config.names_web_folder) {
        config.server.journal(Severity::kWarning, {"no_web_page", "there is no index.html yet in the --web folder " +
                                                                      content::printable(folder.string())});
    }
    std::fflush(stdout);
}

/// Returns the time by which logs are to have been handed on.
protocol::Time wait_until_stopped(SessionManager& manager, protocol::Duration grace, const Journal& journal) {
    const protocol::Duration for_logs = std::min<protocol::Duration>(grace / 3, 60s);
    protocol::Time deadline = protocol::Time::max();
    bool drained_by_signal = false;
    while (!stop_requested() && !manager.is_drained() && protocol::steady_now() + for_logs < deadline) {
        if (termination_requested()) deadline = std::min(deadline, protocol::steady_now() + grace);
        if (drain_requested() && !std::exchange(drained_by_signal, true)) manager.drain();
        std::this_thread::sleep_for(50ms);
    }
    journal(Severity::kInfo, {"stopping", manager.is_drained() ? "the server has drained" : "the server is stopping"});
    const protocol::Time now = protocol::steady_now();
    if (grace == protocol::Duration{}) return now + kTimeForLastLogs;
    const protocol::Duration for_exit = std::min<protocol::Duration>(grace / 10, 1s);
    deadline = std::min(deadline, now + grace) - for_exit;
    return stop_requested() ? std::min(deadline, now + kTimeForLastLogs) : deadline;
}

/// A pod's logs go with it, so uploads are tried for as long as there is time. Returns whether all are done.
bool hand_on_last_logs(LogArchiver& archiver, protocol::Time retry_until, const Journal& journal) {
    archiver.sweep(true);
    for (protocol::Duration pause = 250ms;
         archiver.has_upload_to_retry() && !stop_requested() && protocol::steady_now() + 2 * pause < retry_until;
         pause = std::min<protocol::Duration>(2 * pause, 4s)) {
        const protocol::Time next_try = protocol::steady_now() + pause;
        while (!stop_requested() && protocol::steady_now() < next_try) std::this_thread::sleep_for(20ms);
        archiver.sweep(true);
    }
    if (archiver.logs_left() > 0) {
        journal(Severity::kWarning,
                {"logs_left", fmt::format("logs left for the next start to hand on: {}", archiver.logs_left())});
    }
    return !archiver.has_upload_to_retry();
}

/// A file that is there while a server runs, so that the next can tell whether that one crashed or was killed.
class RunningMark {
public:
    explicit RunningMark(const std::filesystem::path& folder)
        : file_(folder / "running"), was_left_(content::file_exists(file_)) {
        const std::ofstream made(file_);
    }
    RunningMark(const RunningMark&) = delete;
    RunningMark& operator=(const RunningMark&) = delete;
    ~RunningMark() {
        std::error_code ignored;
        remove(file_, ignored);
    }

    bool was_left() const { return was_left_; }

private:
    std::filesystem::path file_;
    bool was_left_;
};

}  // namespace

bool serve_until_stopped(ServeConfig& config) {
    config.complete([](const char* name) { return std::getenv(name); });
    ServerSettings& settings = config.server;
    const auto writer = std::make_shared<JournalWriter>(config.journal_as_json);
    const Journal journal = settings.journal = std::bind_front(&JournalWriter::write, writer);
    std::shared_ptr<const DefaultScene> scene = load_default_scene(config);
    const FolderLock lock(settings.sessions.data_folder);
    read_stored_secrets(config);
    std::optional<RunningMark> mark(std::in_place, settings.sessions.data_folder);
    settings.api.started_after_crash = mark->was_left();

    // A write past a size limit or to a closed pipe should fail, and not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    catch_stop_signals();
    catch_drain_signal();
    CrashNote::install();
    std::optional<AgonesSidecar> sidecar = find_sidecar(config);
    if (stop_requested()) return true;
    if (config.grace_seconds > 0) catch_termination_as_drain();

    raise_descriptor_limit(kDescriptors);
    Server server(settings, scene);
    scene.reset();
    server.open();
    announce(server, config);

    std::atomic<protocol::Time> deadline = protocol::Time::max();
    // A server that has drained is stopping already, so one request to stop is enough to cut its logs short.
    std::atomic<bool> has_drained = false;
    LogArchiver archiver(settings.sessions.data_folder, config.logs, journal, [&] {
        return stop_repeated() || (has_drained && stop_requested()) || protocol::steady_now() > deadline.load();
    });
    std::optional<PeriodicTask> archiving;
    std::optional<PeriodicTask> reporting;
    if (config.logs.is_set()) archiving.emplace(2s, [&] { archiver.sweep(); });
    if (sidecar) reporting.emplace(1s, [&] { sidecar->report(server.manager().status(), protocol::steady_now()); });
    deadline = wait_until_stopped(server.manager(), protocol::from_seconds(config.grace_seconds), journal);
    has_drained = !stop_requested();

    bool is_whole = true;
    for (const SessionStatus& session : server.shut_down()) {
        if (session.log.error.empty()) continue;
        journal(Severity::kError, about_session("log_failed", session.name,
                                                "has an incomplete log: " + content::printable(session.log.error)));
        is_whole = false;
    }
    archiving.reset();
    const protocol::Time retry_until = config.grace_seconds > 0 ? deadline.load() : protocol::steady_now();
    if (config.logs.is_set() && !hand_on_last_logs(archiver, retry_until, journal)) is_whole = false;
    // Last, since Agones then takes the machine away.
    reporting.reset();
    if (sidecar) sidecar->shut_down();
    if (server.has_stuck_threads()) {
        // A thread cannot be ended alone, and nothing that it may be using can be destroyed.
        mark.reset();
        writer->flush();
        std::fflush(nullptr);
        std::_Exit(is_whole ? 0 : 1);
    }
    return is_whole;
}

}  // namespace crumple::server
