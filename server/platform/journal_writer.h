#pragma once

#include <atomic>

#include "server/platform/journal.h"
#include "server/platform/worker_pool.h"

namespace crumple::server {

/// Writes the journal to standard error from a thread of its own, so that a blocked pipe or disk delays no tick.
class JournalWriter {
public:
    /// Further lines are dropped, and counted in a later one.
    static constexpr std::size_t kMaxWaitingLines = 10'000;

    explicit JournalWriter(bool as_json) : as_json_(as_json) {}

    void write(Severity severity, const JournalLine& line);
    /// Gives the lines so far up to a second to be written.
    void flush() const;

private:
    std::string format(Severity severity, const JournalLine& line) const;

    bool as_json_;
    std::atomic<std::uint64_t> dropped_ = 0;
    WorkerPool thread_{1};
};

}  // namespace crumple::server
