#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "crumple/error.h"
#include "protocol/log/log_reader.h"
#include "sim/world/world.h"

namespace crumple::server {

/// Is told how many bytes of a log have been dealt with.
using ByteProgress = std::function<void(std::uint64_t)>;

/// Throws InputError, which does not name the file.
std::ifstream open_log(const std::filesystem::path& file);

/// A log on disk, with a reader at its first tick. Errors do not name the file: see about_file().
struct LogFile {
    LogFile(const std::filesystem::path& file, protocol::LogReader::Track track);

    std::ifstream stream;
    protocol::LogReader reader;
};

struct LogInfo {
    protocol::LogHeader header;
    sim::Tick first_tick = 0;
    sim::Tick last_tick = 0;
    std::uint64_t last_hash = 0;
    std::size_t snapshots = 0;
    std::uint64_t bytes = 0;
    bool cut_off = false;
};

/// Checks every chunk's checksum. Throws InputError.
LogInfo read_log_info(const std::filesystem::path& file, const ByteProgress& progress = {});

/// Moves the reader, which is at a snapshot, on to `tick`, and simulates there from the last snapshot on the way.
/// Nothing, if the log ends before it, is of another revision, or does not come to the recorded hash.
std::optional<sim::World> seek_world(protocol::LogReader& reader, sim::Tick tick, const sim::Execution& execution);

/// Every *.crlog in and under the folders among `paths`, in order of name, and the other paths as they are.
/// Throws InputError for a folder that has none.
std::vector<std::filesystem::path> find_logs(const std::vector<std::string>& paths);

/// 16 hexadecimal digits.
std::string hash_text(std::uint64_t hash);

}  // namespace crumple::server
