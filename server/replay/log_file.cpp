#include "server/replay/log_file.h"

#include <algorithm>
#include <cerrno>

#include <fmt/core.h>

#include "content/text/files.h"
#include "sim/world/snapshot.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> logs_under(const fs::path& folder) {
    std::vector<fs::path> logs;
    try {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
            if (entry.path().extension() == ".crlog" && entry.is_regular_file()) logs.push_back(entry.path());
        }
    } catch (const fs::filesystem_error& error) {
        throw content::file_error(folder, "cannot be listed: " + error.code().message());
    }
    if (logs.empty()) throw content::file_error(folder, "has no *.crlog file in or under it");
    std::ranges::sort(logs);
    return logs;
}

}  // namespace

std::ifstream open_log(const fs::path& file) {
    std::error_code ignored;
    if (fs::is_directory(file, ignored)) throw InputError("is a folder, not a log");
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw InputError("cannot be opened: " + std::generic_category().message(errno));
    return stream;
}

LogFile::LogFile(const fs::path& file, protocol::LogReader::Track track)
    : stream(open_log(file)), reader(stream, track) {}

LogInfo read_log_info(const fs::path& file, const ByteProgress& progress) {
    return content::about_file(file, [&] {
        LogFile log(file, protocol::LogReader::Track::kSkip);
        protocol::LogReader& reader = log.reader;
        LogInfo info{.header = reader.header(), .first_tick = reader.tick()};
        do {
            info.snapshots += reader.has_snapshot() ? 1 : 0;
            if (progress) progress(reader.bytes_read());
        } while (reader.advance());
        info.last_tick = reader.tick();
        info.last_hash = reader.hash();
        info.bytes = reader.bytes_read();
        info.cut_off = reader.is_cut_off();
        return info;
    });
}

std::optional<sim::World> seek_world(protocol::LogReader& reader, sim::Tick tick, const sim::Execution& execution) {
    if (!reader.is_this_revision()) {
        while (reader.tick() < tick && reader.advance()) {
        }
        return std::nullopt;
    }
    sim::Snapshot snapshot = reader.snapshot();
    std::vector<std::vector<sim::Command>> steps;
    while (reader.tick() < tick && reader.advance()) {
        steps.push_back(reader.commands());
        if (!reader.has_snapshot()) continue;
        snapshot = reader.snapshot();
        steps.clear();
    }
    if (reader.tick() != tick) return std::nullopt;
    sim::World world(snapshot, execution);
    for (const std::vector<sim::Command>& commands : steps) world.step(commands);
    if (world.hash() != reader.hash()) return std::nullopt;
    return world;
}

std::vector<fs::path> find_logs(const std::vector<std::string>& paths) {
    std::vector<fs::path> logs;
    for (const std::string& path : paths) {
        std::error_code ignored;
        const std::vector<fs::path> found =
            fs::is_directory(path, ignored) ? logs_under(path) : std::vector{fs::path(path)};
        logs.insert(logs.end(), found.begin(), found.end());
    }
    return logs;
}

std::string hash_text(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

}  // namespace crumple::server
