#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <set>

#include "server/platform/journal.h"

namespace crumple::server {

/// Asked many times a second by slow work, which gives up once it is true.
using IsCancelled = std::function<bool()>;

/// In hexadecimal.
std::string sha256_of_file(const std::filesystem::path& file);

struct LogPolicy {
    /// Run with each closed log's path as its only argument, until it exits with 0. Empty for none.
    std::string program;
    /// Closed logs are removed past this age, and oldest first while all logs take more than this. 0 is never.
    double keep_days = 0;
    double keep_megabytes = 0;
    /// Comes before the program, and is tried again in the same way. Returns what went wrong, or nothing.
    std::function<std::string(const std::filesystem::path& log, const IsCancelled&)> upload;

    bool hands_on() const { return !program.empty() || upload; }
    bool is_set() const { return hands_on() || keep_days > 0 || keep_megabytes > 0; }
};

/// Looks after the closed logs of a data folder. All that it knows is in the folder, so a crash makes it skip none.
class LogArchiver {
public:
    LogArchiver(
        std::filesystem::path folder, LogPolicy policy, Journal journal,
        IsCancelled is_cancelled = [] { return false; });

    /// Runs the program on the logs that need it, then removes what is past keeping. It can take minutes, unless it is
    /// cancelled. With `retry_now`, a log on which the program has failed does not wait for its turn.
    void sweep(bool retry_now = false);
    /// Whether a log that could not be uploaded is waiting for another try.
    bool has_upload_to_retry() const { return !not_uploaded_.empty(); }
    /// The closed logs that the last sweep did not hand on.
    std::size_t logs_left() const { return logs_left_; }

private:
    using Clock = std::chrono::steady_clock;

    std::filesystem::path marker_of(const std::filesystem::path& log) const;
    /// Whether there is a marker, and it was made for the bytes that now have this name.
    bool is_handed_on(const std::filesystem::path& log) const;
    void mark(const std::filesystem::path& log) const;
    /// Each returns whether that step is done.
    bool upload(const std::filesystem::path& log);
    bool run_program_on(const std::filesystem::path& log);
    bool attempt(const std::filesystem::path& log, const char* step, const char* failed_event,
                 const std::function<std::string()>& work);
    /// Those that a stored session may have to resume from.
    std::set<std::filesystem::path> needed_logs() const;
    void remove_old(const std::vector<std::filesystem::path>& logs) const;

    std::filesystem::path folder_;
    LogPolicy policy_;
    Journal journal_;
    IsCancelled is_cancelled_;
    std::map<std::filesystem::path, Clock::time_point> next_try_;
    std::set<std::filesystem::path> not_uploaded_;
    /// Those that wait only for the program, each with its size and time.
    std::map<std::filesystem::path, std::string> uploaded_;
    std::size_t logs_left_ = 0;
};

}  // namespace crumple::server
