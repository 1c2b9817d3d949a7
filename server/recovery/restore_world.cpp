#include "server/recovery/restore_world.h"

#include "content/text/files.h"
#include "server/replay/log_file.h"
#include "sim/world/snapshot.h"

namespace crumple::server {
namespace {

using protocol::LogReader;

struct LogExtent {
    /// The tick of the snapshot to start from.
    sim::Tick start = 0;
    sim::Tick last = 0;
    std::string damage;
};

LogExtent survey(const std::filesystem::path& file) {
    LogFile log(file, LogReader::Track::kSkip);
    LogReader& reader = log.reader;
    LogExtent extent{reader.tick(), reader.tick()};
    // Unless the log was closed, the last step is always run again: the rules have yet to answer its events.
    bool ends_in_snapshot = false;
    try {
        while (reader.advance()) {
            extent.start = ends_in_snapshot ? extent.last : extent.start;
            extent.last = reader.tick();
            ends_in_snapshot = reader.has_snapshot();
        }
        extent.start = ends_in_snapshot && !reader.is_cut_off() ? extent.last : extent.start;
    } catch (const protocol::DamagedLog& error) {
        extent.damage = error.what();
    }
    return extent;
}

}  // namespace

RestoredWorld restore_world(const std::filesystem::path& log, const sim::Execution& execution) {
    return content::about_file(log, [&] {
        const LogExtent extent = survey(log);
        LogFile file(log, LogReader::Track::kSkip);
        LogReader& reader = file.reader;
        while (reader.tick() < extent.start && reader.advance()) {
        }
        RestoredWorld restored{sim::World(reader.snapshot(), execution)};
        const bool replays = reader.tick() < extent.last;
        while (reader.tick() < extent.last && reader.advance()) restored.world.step(reader.commands());
        restored.looks = reader.looks();
        if (!extent.damage.empty()) {
            restored.caveat = "only up to where " + extent.damage;
        } else if (replays && restored.world.hash() != reader.hash()) {
            restored.caveat =
                "this build did not repeat the ticks since tick " + std::to_string(extent.start) + " exactly";
        }
        return restored;
    });
}

bool is_empty_log(const std::filesystem::path& log) {
    // The header, the assets and the first checkpoint.
    constexpr int kOpeningChunks = 3;
    std::error_code error;
    if (std::filesystem::file_size(log, error) == 0) return true;
    try {
        std::ifstream stream(log, std::ios::binary);
        protocol::ChunkReader chunks(stream);
        for (int i = 0; i < kOpeningChunks; ++i) {
            if (!chunks.next()) return !stream.bad();
        }
        return false;
    } catch (const InputError&) {
        return false;  // It is damaged or unreadable, which is for its reader to report.
    }
}

}  // namespace crumple::server
