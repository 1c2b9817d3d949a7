#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/replay/divergence.h"
#include "server/replay/log_file.h"
#include "sim/dynamics/execution.h"

namespace crumple::server {

enum class Verdict : std::uint8_t {
    kVerified,
    /// It is intact, but another simulation revision recorded it.
    kOtherRevision,
    kDiverged,
    kDamaged,
    /// It is missing, not a log, of a newer format, or cut off before its first tick.
    kUnreadable,
};

/// As it is spelt in JSON.
std::string_view name_of(Verdict verdict);

struct Verification {
    Verdict verdict = Verdict::kUnreadable;
    /// Why it is not kVerified, fit to show a user after the file's name.
    std::string problem;
    std::optional<Divergence> divergence;
    /// The ticks that were found good, and the hash at the last of them.
    sim::Tick first_tick = 0;
    sim::Tick last_tick = 0;
    std::uint64_t hash = 0;
    /// It has no end mark, so the verdict is on its whole chunks.
    bool cut_off = false;

    bool ok() const { return verdict == Verdict::kVerified; }
    sim::Tick ticks() const { return last_tick - first_tick; }
};

/// Simulates the log again, and compares every hash, every snapshot and the state track. Bad input is a verdict, and
/// never an exception.
Verification verify_log(const std::filesystem::path& file, const sim::Execution& execution = {},
                        const ByteProgress& progress = {});
Verification verify_log(std::istream& log, const sim::Execution& execution = {}, const ByteProgress& progress = {});

/// Shares the threads out among the logs. `progress` gets the sum over all of them, from one thread at a time.
std::vector<Verification> verify_logs(std::span<const std::filesystem::path> files, const sim::Execution& execution,
                                      const ByteProgress& progress = {});

}  // namespace crumple::server
