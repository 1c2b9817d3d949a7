#pragma once

#include <filesystem>
#include <string>

#include "protocol/assets/look_set.h"
#include "protocol/log/game_record.h"
#include "server/platform/disk.h"
#include "server/recovery/watchdog.h"
#include "server/replay/idle_clock.h"
#include "sim/world/world.h"

namespace crumple::server {

struct RestoredWorld {
    sim::World world;
    protocol::LookSet looks;
    /// Why it may not be exactly the world that was recorded last. Empty if it is.
    std::string caveat;
    /// Whether the log has more than its first snapshot.
    bool has_ticks = false;
    /// How many steps were simulated again.
    sim::Tick repeated_ticks = 0;
    /// As of the world's tick.
    protocol::PrivateData private_data;
};

/// What a session keeps beside its log. Each is used only if it agrees with the log.
struct LogAids {
    std::vector<IdleClock> clocks;
    /// As in RecorderOptions.
    std::filesystem::path shortcut_file;
};

/// The world at the last whole tick of a log, or at a clock's if that goes on from there. The log may be cut off,
/// damaged further on, or of an earlier simulation revision.
/// Throws InputError, which names the file; DiskError; and whatever the watchdog does.
RestoredWorld restore_world(Disk& disk, const std::filesystem::path& log, const LogAids& aids,
                            const sim::Execution& execution, Watchdog& watchdog);

/// What has become of a log's header, assets and first snapshot, by their checksums.
enum class LogOpening : std::uint8_t { kWhole, kCutOff, kDamaged };

/// Throws DiskError.
LogOpening inspect_opening(Disk& disk, const std::filesystem::path& log);

}  // namespace crumple::server
