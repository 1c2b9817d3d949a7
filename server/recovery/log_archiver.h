#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <set>

#include "server/platform/journal.h"

namespace crumple::server {

struct LogPolicy {
    /// Run with each closed log's path as its only argument, until it exits with 0. Empty for none.
    std::string program;
    /// Closed logs are removed past this age, and oldest first while all logs take more than this. 0 is never.
    double keep_days = 0;
    double keep_megabytes = 0;
    /// Comes before the program, and is tried again in the same way. Returns what went wrong, or nothing.
    std::function<std::string(const std::filesystem::path& log)> upload;

    bool hands_on() const { return !program.empty() || upload; }
    bool is_set() const { return hands_on() || keep_days > 0 || keep_megabytes > 0; }
};

/// Looks after the closed logs of a data folder. All that it knows is in the folder, so a crash makes it skip none.
class LogArchiver {
public:
    LogArchiver(std::filesystem::path folder, LogPolicy policy, Journal journal);

    /// Runs the program on the logs that need it, then removes what is past keeping. It can take minutes.
    /// With `retry_now`, a log on which the program has failed does not wait for its turn.
    void sweep(bool retry_now = false);
    /// Whether a log that could not be uploaded is waiting for another try.
    bool has_upload_to_retry() const { return !not_uploaded_.empty(); }

private:
    using Clock = std::chrono::steady_clock;

    std::filesystem::path marker_of(const std::filesystem::path& log) const;
    void hand_on(const std::filesystem::path& log);
    /// Those that a stored session may have to resume from.
    std::set<std::filesystem::path> needed_logs() const;
    void remove_old(const std::vector<std::filesystem::path>& logs) const;

    std::filesystem::path folder_;
    LogPolicy policy_;
    Journal journal_;
    std::map<std::filesystem::path, Clock::time_point> next_try_;
    std::set<std::filesystem::path> not_uploaded_;
};

}  // namespace crumple::server
