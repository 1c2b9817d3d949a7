#include "server/recovery/watchdog.h"

#include <algorithm>

#include <fmt/core.h>

#include "server/platform/spare_cores.h"

namespace crumple::server {
namespace {

// Memory is reckoned from counts and not asked of the allocator, which knows nothing of sessions. So a session fails at
// the same place on every machine, and before a tick has taken what its pairs would need.

/// 850 spheres at one point are 360,825 pairs that touch. They take 450 MB to step, and 1.1 GB while a snapshot is
/// written.
constexpr std::size_t kBytesForEachContact = 3072;
/// With its records, and their copies for clients and the log.
constexpr std::size_t kBytesForEachGainedBody = 2048;
/// In the world, in the clients' stream, in a snapshot and in that snapshot's encoding.
constexpr std::size_t kCopiesOfData = 4;
/// An asset is also built into hulls and trees.
constexpr std::size_t kCopiesOfAssets = 8;

}  // namespace

void Watchdog::throw_if_cancelled() const {
    if (is_cancelled()) throw Cancelled();
}

sim::Execution Watchdog::watch_new_world(sim::Execution execution) {
    pairs_ = 0;
    growth_ = {};
    execution.supervisor = this;
    return execution;
}

void Watchdog::allow_growth(const WorldGrowth& growth) {
    growth_ = growth;
    check_memory();
}

void Watchdog::allow_pairs(std::size_t pairs) {
    throw_if_cancelled();
    pairs_ = pairs;
    check_memory();
}

bool Watchdog::lend_thread(const std::function<void()>& work) {
    return is_heavy_ && SpareCores::of_process().lend([this, work] {
        const CrashNote::Scope blamed(crash_note_);
        work();
    });
}

bool Watchdog::wants_threads_back() const { return SpareCores::of_process().is_overcommitted(); }

void Watchdog::check_memory() const {
    const std::size_t contacts = std::max(pairs_, growth_.contacts);
    const std::size_t bytes = contacts * kBytesForEachContact + growth_.bodies * kBytesForEachGainedBody +
                              growth_.data_bytes * kCopiesOfData + growth_.asset_bytes * kCopiesOfAssets;
    if (bytes <= memory_bytes_) return;
    throw OutOfMemory(
        fmt::format("it needs more memory than the {} MB of --session-memory-mb, for {} pairs of bodies that touch or "
                    "nearly do, {} "
                    "new bodies, {} bytes of data and {} bytes of new types",
                    memory_bytes_ / 1'000'000, contacts, growth_.bodies, growth_.data_bytes, growth_.asset_bytes));
}

}  // namespace crumple::server
