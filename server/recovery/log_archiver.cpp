#include "server/recovery/log_archiver.h"

#include <csignal>
#include <fstream>
#include <ranges>
#include <thread>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "content/text/files.h"
#include "content/text/text.h"
#include "server/platform/output_file.h"
#include "server/recovery/restore_world.h"
#include "server/recovery/session_store.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;

constexpr auto kProgramTime = std::chrono::minutes(10);
constexpr auto kTimeBetweenTries = std::chrono::minutes(1);

/// Returns what went wrong, or nothing.
std::string run_program(std::string program, std::string argument) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    // It must not write among the server's results, or hold its sockets open.
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    std::array<char*, 3> words = {program.data(), argument.data(), nullptr};
    pid_t child = 0;
    const int failure = posix_spawnp(&child, program.c_str(), &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) return "could not be started: " + std::generic_category().message(failure);
    const auto deadline = std::chrono::steady_clock::now() + kProgramTime;
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (std::chrono::steady_clock::now() > deadline) kill(child, SIGKILL);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (!WIFEXITED(status)) return "was killed, or took over ten minutes";
    return WEXITSTATUS(status) == 0 ? "" : "exited with " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

LogArchiver::LogArchiver(fs::path folder, LogPolicy policy, Journal journal)
    : folder_(std::move(folder)), policy_(std::move(policy)), journal_(std::move(journal)) {}

void LogArchiver::sweep(bool retry_now) {
    std::vector<fs::path> logs = files_in(folder_);
    std::erase_if(logs, [](const fs::path& file) { return !is_server_log(file); });
    // By stem, a session's first file comes before its numbered ones.
    std::ranges::sort(logs, {}, [](const fs::path& log) { return log.stem(); });
    std::erase_if(next_try_, [&](const auto& entry) { return retry_now || entry.second <= Clock::now(); });
    std::erase_if(not_uploaded_, [&](const fs::path& log) { return !next_try_.contains(log); });
    for (const fs::path& log : logs) {
        const bool is_wanted = policy_.hands_on() && !content::file_exists(marker_of(log)) && !next_try_.contains(log);
        // A file is marked in use before its first byte, so in this order no new one passes for closed.
        std::error_code error;
        if (is_wanted && fs::file_size(log, error) > 0 && !error && !is_being_written(log)) hand_on(log);
    }
    if (policy_.keep_days > 0 || policy_.keep_megabytes > 0) remove_old(logs);
}

fs::path LogArchiver::marker_of(const fs::path& log) const { return folder_ / "handed-on" / log.stem(); }

void LogArchiver::hand_on(const fs::path& log) {
    std::error_code ignored;
    const auto went_well = [&](const char* step, const char* failed_event, const std::string& failure) {
        const std::string subject = content::printable(step + log.filename().string());
        next_try_[log] = Clock::now() + kTimeBetweenTries;
        failure.empty() ? journal_(Severity::kInfo, {"log_handed_on", subject + " has finished"})
                        : journal_(Severity::kError, {failed_event, subject + " " + failure});
        return failure.empty();
    };
    if (policy_.upload && !went_well("the upload of ", "log_upload_failed", policy_.upload(log))) {
        not_uploaded_.insert(log);
        return;
    }
    if (!policy_.program.empty() && !went_well("the program for ", "log_program_failed",
                                               run_program(policy_.program, fs::absolute(log, ignored).string()))) {
        return;
    }
    // The program may have moved it away.
    if (!content::file_exists(log)) return;
    fs::create_directory(marker_of(log).parent_path(), ignored);
    const std::ofstream marker(marker_of(log));
}

std::set<fs::path> LogArchiver::needed_logs() const {
    const SessionStore store(folder_);
    std::set<fs::path> needed;
    for (const std::string& name : store.names()) {
        try {
            const auto logs = store.logs_of(store.read(name));
            for (const auto& [number, log] : std::views::reverse(logs)) {
                needed.insert(log);
                if (inspect_opening(system_disk(), log) == LogOpening::kWhole) break;
            }
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the session has just ended
        }
    }
    return needed;
}

void LogArchiver::remove_old(const std::vector<fs::path>& logs) const {
    std::multimap<fs::file_time_type, std::pair<fs::path, double>> by_age;
    double megabytes = 0;
    for (const fs::path& log : logs) {
        std::error_code error;
        const std::uintmax_t bytes = fs::file_size(log, error);
        if (error || bytes == 0) continue;
        megabytes += by_age.emplace(fs::last_write_time(log, error), std::pair(log, static_cast<double>(bytes) / 1e6))
                         ->second.second;
    }
    std::optional<std::set<fs::path>> needed;
    for (const auto& [written, entry] : by_age) {
        const auto& [log, size] = entry;
        const std::chrono::duration<double, std::chrono::days::period> age = fs::file_time_type::clock::now() - written;
        const bool is_old = policy_.keep_days > 0 && age.count() > policy_.keep_days;
        if (!is_old && !(policy_.keep_megabytes > 0 && megabytes > policy_.keep_megabytes)) return;
        if (!needed && !try_on_disk([&] { needed = needed_logs(); })) return;
        const bool is_handed_on = !policy_.hands_on() || content::file_exists(marker_of(log));
        std::error_code error;
        if (!is_handed_on || needed->contains(log) || is_being_written(log) || !fs::remove(log, error)) continue;
        fs::remove(marker_of(log), error);
        megabytes -= size;
        journal_(Severity::kInfo,
                 {"log_removed", content::printable("the old log " + log.filename().string() + " is removed")});
    }
}

}  // namespace crumple::server
