#include "server/recovery/log_archiver.h"

#include <csignal>
#include <fstream>
#include <ranges>
#include <thread>

#include <fmt/core.h>
#include <sodium.h>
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
constexpr const char* kCutShort = "was cut short";

/// Returns what went wrong, or nothing.
std::string run_program(std::string program, std::string argument, const IsCancelled& is_cancelled) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    // It must not write among the server's results, or hold its sockets open.
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    // In a group of its own, so that whatever a script has started can be killed with it.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::array<char*, 3> words = {program.data(), argument.data(), nullptr};
    pid_t child = 0;
    const int failure = posix_spawnp(&child, program.c_str(), &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) return "could not be started: " + std::generic_category().message(failure);
    const auto deadline = std::chrono::steady_clock::now() + kProgramTime;
    int status = -1;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (is_cancelled()) {
            // It is not waited for, since one that is stuck on a stalled mount does not die.
            kill(-child, SIGKILL);
            return kCutShort;
        }
        if (std::chrono::steady_clock::now() > deadline) kill(-child, SIGKILL);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (!WIFEXITED(status)) return "was killed, or took over ten minutes";
    return WEXITSTATUS(status) == 0 ? "" : "exited with " + std::to_string(WEXITSTATUS(status));
}

/// Its size and when it was written, which show cheaply that a file has not changed.
std::string stamp_of(const fs::path& log) {
    std::error_code ignored;
    return fmt::format("{} {}", fs::file_size(log, ignored),
                       fs::last_write_time(log, ignored).time_since_epoch().count());
}

}  // namespace

std::string sha256_of_file(const std::filesystem::path& file) {
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    std::ifstream stream(file, std::ios::binary);
    for (std::vector<char> block(1 << 16); stream.read(block.data(), std::ssize(block)).gcount() > 0;) {
        crypto_hash_sha256_update(&state, reinterpret_cast<const std::uint8_t*>(block.data()), stream.gcount());
    }
    std::array<std::uint8_t, crypto_hash_sha256_BYTES> hash{};
    crypto_hash_sha256_final(&state, hash.data());
    std::string text;
    for (const std::uint8_t byte : hash) text += fmt::format("{:02x}", byte);
    return text;
}

LogArchiver::LogArchiver(fs::path folder, LogPolicy policy, Journal journal, IsCancelled is_cancelled)
    : folder_(std::move(folder)),
      policy_(std::move(policy)),
      journal_(std::move(journal)),
      is_cancelled_(std::move(is_cancelled)) {}

void LogArchiver::sweep(bool retry_now) {
    std::vector<fs::path> logs = files_in(folder_);
    std::erase_if(logs, [](const fs::path& file) { return !is_server_log(file); });
    // By stem, a session's first file comes before its numbered ones.
    std::ranges::sort(logs, {}, [](const fs::path& log) { return log.stem(); });
    std::erase_if(next_try_, [&](const auto& entry) { return retry_now || entry.second <= Clock::now(); });
    std::vector<fs::path> waiting;
    for (const fs::path& log : logs) {
        // A file is marked in use before its first byte, so in this order no new one passes for closed.
        std::error_code error;
        if (policy_.hands_on() && fs::file_size(log, error) > 0 && !error && !is_being_written(log) &&
            !is_handed_on(log)) {
            waiting.push_back(log);
        }
    }
    logs_left_ = waiting.size();
    not_uploaded_.clear();
    // Every upload comes first, so that a slow program does not use up the time that they have before an exit.
    for (const fs::path& log : waiting) {
        if (!upload(log)) not_uploaded_.insert(log);
    }
    for (const fs::path& log : waiting) {
        if (not_uploaded_.contains(log) || !run_program_on(log)) continue;
        // The program may have moved it away.
        if (content::file_exists(log) && !is_handed_on(log)) mark(log);
        // If the marker could not be written, it is not handed on again at once.
        next_try_[log] = Clock::now() + kTimeBetweenTries;
        --logs_left_;
    }
    std::erase_if(uploaded_, [&](const auto& entry) { return std::ranges::count(waiting, entry.first) == 0; });
    if (policy_.keep_days > 0 || policy_.keep_megabytes > 0) remove_old(logs);
}

fs::path LogArchiver::marker_of(const fs::path& log) const {
    return SessionStore(folder_).marker_folder() / log.stem();
}

bool LogArchiver::is_handed_on(const fs::path& log) const {
    std::ifstream marker(marker_of(log));
    if (!marker) return false;
    std::string stamp;
    std::string digest;
    if (!std::getline(marker, stamp)) {
        // Earlier releases wrote empty markers, and none of those is for a file that was written after it.
        std::error_code ignored;
        return fs::last_write_time(log, ignored) <= fs::last_write_time(marker_of(log), ignored);
    }
    if (stamp == stamp_of(log)) return true;
    // A copy of the data folder has other times, and the same bytes.
    if (is_cancelled_() || !std::getline(marker, digest) || digest != sha256_of_file(log)) return false;
    std::ofstream(marker_of(log)) << stamp_of(log) << '\n' << digest << '\n';
    return true;
}

void LogArchiver::mark(const fs::path& log) const {
    const std::string text = stamp_of(log) + "\n" + sha256_of_file(log) + "\n";
    std::error_code ignored;
    fs::create_directory(marker_of(log).parent_path(), ignored);
    std::ofstream(marker_of(log)) << text;
}

bool LogArchiver::upload(const fs::path& log) {
    const std::string stamp = stamp_of(log);
    if (!policy_.upload || uploaded_[log] == stamp) return true;
    const bool is_done = attempt(log, "the upload of ", "log_upload_failed", [&] {
        const std::string failure = policy_.upload(log, is_cancelled_);
        return !failure.empty() && is_cancelled_() ? kCutShort : failure;
    });
    if (!is_done) return false;
    uploaded_[log] = stamp;
    // At once, since the uploads that follow can take minutes.
    if (policy_.program.empty()) mark(log);
    return true;
}

bool LogArchiver::run_program_on(const fs::path& log) {
    return policy_.program.empty() || attempt(log, "the program for ", "log_program_failed", [&] {
               std::error_code ignored;
               return run_program(policy_.program, fs::absolute(log, ignored).string(), is_cancelled_);
           });
}

bool LogArchiver::attempt(const fs::path& log, const char* step, const char* failed_event,
                          const std::function<std::string()>& work) {
    if (next_try_.contains(log) || is_cancelled_()) return false;
    const std::string failure = work();
    const std::string subject = content::printable(step + log.filename().string());
    if (failure.empty()) {
        journal_(Severity::kInfo, {"log_handed_on", subject + " has finished"});
    } else {
        journal_(Severity::kError, {failed_event, subject + " " + failure});
        next_try_[log] = Clock::now() + kTimeBetweenTries;
    }
    return failure.empty();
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
        } catch (const InputError&) {
            // A session with a damaged record is about to be set aside with its logs. One with none has just ended.
            if (store.has(name)) std::ranges::copy(store.logs_of(name), std::inserter(needed, needed.end()));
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
        if (is_cancelled_()) return;
        if (!needed && !try_on_disk([&] { needed = needed_logs(); })) return;
        if (policy_.hands_on() && !is_handed_on(log)) continue;
        std::error_code error;
        if (needed->contains(log) || is_being_written(log) || !fs::remove(log, error)) continue;
        fs::remove(marker_of(log), error);
        megabytes -= size;
        journal_(Severity::kInfo,
                 {"log_removed", content::printable("the old log " + log.filename().string() + " is removed")});
    }
}

}  // namespace crumple::server
