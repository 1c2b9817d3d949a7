#include "server/recovery/restore_world.h"

#include <cerrno>
#include <istream>

#include "content/text/files.h"
#include "protocol/log/log_reader.h"
#include "sim/core/world_core.h"
#include "sim/world/snapshot.h"

namespace crumple::server {
namespace {

using protocol::LogReader;

struct LogExtent {
    /// The snapshot to start from.
    LogReader::Bookmark start;
    sim::Tick last = 0;
    std::string damage;
};

LogExtent survey(LogReader& reader) {
    LogExtent extent{reader.bookmark(), reader.tick()};
    // Unless the log was closed, the last step is always run again: the rules have yet to answer its events.
    std::optional<LogReader::Bookmark> at_end;
    try {
        while (reader.advance()) {
            extent.start = at_end.value_or(extent.start);
            extent.last = reader.tick();
            at_end = reader.has_snapshot() ? std::optional(reader.bookmark()) : std::nullopt;
        }
        if (at_end && !reader.is_cut_off()) extent.start = *at_end;
    } catch (const protocol::DamagedLog& error) {
        extent.damage = error.what();
    }
    return extent;
}

struct Shortcut {
    sim::Tick tick = 0;
    std::uint64_t hash = 0;
    sim::Snapshot snapshot;
};

/// Nothing if it cannot be read, since the log has all that it has.
std::optional<Shortcut> read_shortcut(Disk& disk, const std::filesystem::path& file) {
    std::unique_ptr<std::istream> stream;
    if (!file.empty()) try_on_disk([&] { stream = disk.read(file); });
    if (!stream) return std::nullopt;
    try {
        const LogReader reader(*stream, LogReader::Track::kSkip);
        return Shortcut{reader.tick(), reader.hash(), reader.snapshot()};
    } catch (const InputError&) {
        return std::nullopt;
    }
}

/// Puts the reader at the latest snapshot before the log's last step, and gives that.
sim::Snapshot go_to_start(LogReader& reader, const LogExtent& extent, std::optional<Shortcut> shortcut) {
    if (shortcut && shortcut->tick > extent.start.tick && shortcut->tick < extent.last) {
        reader.go_to(extent.start, LogReader::Track::kSkip);
        while (reader.tick() < shortcut->tick && reader.advance()) {
        }
        if (reader.hash() == shortcut->hash) return std::move(shortcut->snapshot);
    }
    reader.go_to(extent.start, LogReader::Track::kSkip);
    return reader.snapshot();
}

RestoredWorld replay_to_end(std::istream& log, std::optional<Shortcut> shortcut, const sim::Execution& execution,
                            Watchdog& watchdog) {
    LogReader reader(log, LogReader::Track::kSkip);
    const sim::Tick first = reader.tick();
    const LogExtent extent = survey(reader);
    RestoredWorld restored{
        sim::World(go_to_start(reader, extent, std::move(shortcut)), watchdog.watch_new_world(execution))};
    const sim::Tick start = reader.tick();
    restored.repeated_ticks = extent.last - start;
    while (reader.tick() < extent.last && reader.advance()) {
        watchdog.throw_if_cancelled();
        restored.world.step(reader.commands());
    }
    restored.looks = reader.looks();
    restored.private_data = reader.game().private_data;
    restored.has_ticks = extent.last > first || !extent.damage.empty();
    if (!extent.damage.empty()) {
        restored.caveat = "only up to where " + extent.damage;
    } else if (start < extent.last && restored.world.hash() != reader.hash()) {
        restored.caveat = "this build did not repeat the ticks since tick " + std::to_string(start) + " exactly";
    }
    return restored;
}

void follow_clock(sim::World& world, const std::filesystem::path& log, const IdleClock& clock) {
    const bool is_near = clock.tick > world.tick() && clock.tick - world.tick() <= protocol::kMaxIdleTicksInChunk + 1;
    if (!is_near ||
        IdleClock::of(log, clock.tick, world.core().hash_parts().hash_at(clock.tick)).check != clock.check) {
        return;
    }
    while (world.tick() < clock.tick) world.step();
}

}  // namespace

RestoredWorld restore_world(Disk& disk, const std::filesystem::path& log, const LogAids& aids,
                            const sim::Execution& execution, Watchdog& watchdog) {
    const std::unique_ptr<std::istream> stream = disk.read(log);
    if (!stream) throw DiskError(log, "read", ENOENT);
    try {
        RestoredWorld restored = replay_to_end(*stream, read_shortcut(disk, aids.shortcut_file), execution, watchdog);
        for (const IdleClock& clock : aids.clocks) follow_clock(restored.world, log, clock);
        return restored;
    } catch (const InputError& error) {
        if (stream->bad()) throw DiskError(log, "read", EIO);
        throw content::file_error(log, error.what());
    }
}

LogOpening inspect_opening(Disk& disk, const std::filesystem::path& log) {
    constexpr int kOpeningChunks = 3;
    const std::unique_ptr<std::istream> stream = disk.read(log);
    if (!stream || (stream->peek() == std::istream::traits_type::eof() && !stream->bad())) return LogOpening::kCutOff;
    try {
        protocol::ChunkReader chunks(*stream);
        for (int i = 0; i < kOpeningChunks; ++i) {
            if (!chunks.next()) return LogOpening::kCutOff;
        }
        return LogOpening::kWhole;
    } catch (const InputError&) {
        if (stream->bad()) throw DiskError(log, "read", EIO);
        return LogOpening::kDamaged;
    }
}

}  // namespace crumple::server
