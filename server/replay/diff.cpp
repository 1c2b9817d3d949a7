#include "server/replay/diff.h"

#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "content/text/files.h"
#include "sim/world/snapshot.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;
using protocol::LogReader;

/// One of the two logs, whose errors name it.
class Side {
public:
    Side(const fs::path& file, LogReader::Track track)
        : file_(file), log_(content::about_file(file, [&] { return std::make_unique<LogFile>(file, track); })) {}

    const LogReader& at(sim::Tick tick) {
        while (log_->reader.tick() < tick && content::about_file(file_, [&] { return log_->reader.advance(); })) {
        }
        return log_->reader;
    }

    std::optional<sim::World> world_at(sim::Tick tick) {
        return content::about_file(file_, [&] { return seek_world(log_->reader, tick, {}); });
    }

private:
    fs::path file_;
    std::unique_ptr<LogFile> log_;
};

/// The first thing that `compare` finds in the ticks from `from` to `until`.
template <class Compare>
std::optional<Mismatch> scan(Side first, Side second, sim::Tick from, sim::Tick until, const Compare& compare) {
    for (sim::Tick tick = from; tick <= until; ++tick) {
        if (std::optional<Mismatch> mismatch = compare(first.at(tick), second.at(tick))) return mismatch;
    }
    return std::nullopt;
}

std::optional<Mismatch> compare_hashes(const LogReader& first, const LogReader& second) {
    if (first.hash() == second.hash()) return std::nullopt;
    return Mismatch{first.tick(), "", "hash", hash_text(first.hash()), hash_text(second.hash())};
}

std::optional<Mismatch> compare_recorded(const LogReader& first, const LogReader& second) {
    const auto is_exact = [](const LogReader& reader) { return reader.has_snapshot() && reader.is_this_revision(); };
    if (is_exact(first) && is_exact(second)) return compare_snapshots(first.snapshot(), second.snapshot());
    return compare_tracks(first, second);
}

std::optional<Mismatch> compare_simulated(const fs::path& first, const fs::path& second, sim::Tick tick) {
    const std::optional<sim::World> a = Side(first, LogReader::Track::kSkip).world_at(tick);
    if (!a) return std::nullopt;
    const std::optional<sim::World> b = Side(second, LogReader::Track::kSkip).world_at(tick);
    return b ? compare_worlds(*a, *b) : std::nullopt;
}

}  // namespace

LogDiff diff_logs(const fs::path& first, const fs::path& second) {
    LogDiff diff{read_log_info(first), read_log_info(second)};
    diff.from = std::max(diff.first.first_tick, diff.second.first_tick);
    diff.until = std::min(diff.first.last_tick, diff.second.last_tick);
    if (diff.from > diff.until) {
        throw InputError(fmt::format("the logs have no tick in common: the first has {} to {}, and the second {} to {}",
                                     diff.first.first_tick, diff.first.last_tick, diff.second.first_tick,
                                     diff.second.last_tick));
    }
    const auto scan_from = [&](sim::Tick from, LogReader::Track track, const auto& compare) {
        return scan({first, track}, {second, track}, from, diff.until, compare);
    };
    // Two revisions may hash the same state differently, so only their tracks can be compared.
    if (diff.first.header.revision != diff.second.header.revision) {
        if (const auto mismatch = scan_from(diff.from, LogReader::Track::kFollow, compare_tracks)) {
            diff.divergence = {mismatch->tick, *mismatch};
        }
        return diff;
    }
    // Events are in no hash. A log does not have those that led to its first tick.
    const auto found = scan_from(diff.from, LogReader::Track::kRecords, [&](const LogReader& a, const LogReader& b) {
        const std::optional<Mismatch> hashes = compare_hashes(a, b);
        return hashes || a.tick() == diff.from ? hashes : compare_last_events(a, b);
    });
    if (!found) return diff;
    std::optional<Mismatch> mismatch = found->field == "hash" ? compare_simulated(first, second, found->tick) : found;
    if (!mismatch) mismatch = scan_from(found->tick, LogReader::Track::kFollow, compare_recorded);
    diff.divergence = {found->tick, mismatch.value_or(*found)};
    return diff;
}

}  // namespace crumple::server
