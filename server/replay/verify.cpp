#include "server/replay/verify.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "sim/world/snapshot.h"

namespace crumple::server {
namespace {

using protocol::LogReader;

std::optional<Mismatch> compare_stored(const LogReader& reader, const sim::World& world) {
    if (reader.has_snapshot()) {
        if (auto mismatch = compare_snapshots(reader.snapshot(), world.snapshot())) return mismatch;
    }
    return compare_track(reader, world);
}

bool step(LogReader& reader, sim::World& world) {
    if (!reader.advance()) return false;
    world.step(reader.commands());
    return true;
}

/// A hash says only that something differs. This goes on, as far as the next snapshot, until the log shows what.
Divergence explain(LogReader& reader, sim::World& world) {
    const Mismatch hashes{reader.tick(), "", "hash", hash_text(reader.hash()), hash_text(world.hash())};
    std::optional<Mismatch> mismatch = compare_stored(reader, world);
    while (!mismatch && !reader.has_snapshot() && step(reader, world)) mismatch = compare_stored(reader, world);
    return {hashes.tick, mismatch.value_or(hashes)};
}

void note_good_tick(const LogReader& reader, const ByteProgress& progress, Verification& result) {
    result.last_tick = reader.tick();
    result.hash = reader.hash();
    if (progress) progress(reader.bytes_read());
}

void simulate(LogReader& reader, const sim::Execution& execution, const ByteProgress& progress, Verification& result) {
    sim::World world(reader.snapshot(), execution);
    do {
        if (world.hash() != reader.hash()) {
            result.divergence = explain(reader, world);
        } else if (const std::optional<Mismatch> mismatch = compare_stored(reader, world)) {
            result.divergence = {reader.tick(), *mismatch};
        }
        if (result.divergence) {
            result.verdict = Verdict::kDiverged;
            result.problem = "diverges " + describe(*result.divergence, "in the log", "in the replay");
            return;
        }
        note_good_tick(reader, progress, result);
    } while (step(reader, world));
    result.verdict = Verdict::kVerified;
    result.cut_off = reader.is_cut_off();
}

void check_checksums(LogReader& reader, const ByteProgress& progress, Verification& result) {
    do {
        note_good_tick(reader, progress, result);
    } while (reader.advance());
    result.verdict = Verdict::kOtherRevision;
    result.cut_off = reader.is_cut_off();
    result.problem = fmt::format(
        "is intact, but simulation revision {} recorded it and this is revision {}, so it cannot be verified bit for "
        "bit; `replay info` and `replay trace` still read it",
        reader.header().revision, sim::kSimulationRevision);
}

}  // namespace

std::string_view name_of(Verdict verdict) {
    constexpr std::array kNames{"verified", "other_revision", "diverged", "damaged", "unreadable"};
    return kNames.at(static_cast<std::size_t>(verdict));
}

Verification verify_log(const std::filesystem::path& file, const sim::Execution& execution,
                        const ByteProgress& progress) {
    try {
        std::ifstream stream = open_log(file);
        return verify_log(stream, execution, progress);
    } catch (const InputError& error) {
        return {.problem = error.what()};
    }
}

Verification verify_log(std::istream& log, const sim::Execution& execution, const ByteProgress& progress) {
    Verification result;
    try {
        LogReader reader(log, LogReader::Track::kFollow);
        result.first_tick = result.last_tick = reader.tick();
        if (reader.is_this_revision()) {
            simulate(reader, execution, progress, result);
        } else {
            check_checksums(reader, progress, result);
        }
    } catch (const protocol::DamagedLog& error) {
        result.verdict = Verdict::kDamaged;
        result.problem = error.what();
        if (result.ticks() > 0) result.problem += fmt::format(" (all is well up to tick {})", result.last_tick);
    } catch (const std::exception& error) {
        result.verdict = Verdict::kUnreadable;
        result.problem = error.what();
    }
    return result;
}

std::vector<Verification> verify_logs(std::span<const std::filesystem::path> files, const sim::Execution& execution,
                                      const ByteProgress& progress) {
    const int workers = static_cast<int>(std::clamp<std::size_t>(files.size(), 1, execution.threads));
    const sim::Execution each{execution.threads / workers, execution.simd};
    std::vector<Verification> results(files.size());
    std::atomic<std::size_t> next = 0;
    std::mutex progress_mutex;
    std::uint64_t total = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < files.size(); i = next++) {
            std::uint64_t counted = 0;
            results[i] = verify_log(files[i], each, [&](std::uint64_t bytes) {
                const std::lock_guard lock(progress_mutex);
                total += bytes - std::exchange(counted, bytes);
                if (progress) progress(total);
            });
        }
    };
    std::vector<std::jthread> helpers;
    for (int i = 1; i < workers; ++i) helpers.emplace_back(work);
    work();
    helpers.clear();
    return results;
}

}  // namespace crumple::server
