#include "server/recovery/session_store.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "content/text/files.h"
#include "protocol/codec/flat.h"
#include "protocol/replication/ticket.h"
#include "server/platform/output_file.h"
#include "server/platform/utc_time.h"
#include "server/recovery/crash_note.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;

/// Twice what a restart can lose.
constexpr sim::Tick kSamePlaceTicks = 120;

}  // namespace

std::vector<fs::path> files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        files.push_back(entry->path());
    }
    std::ranges::sort(files);
    return files;
}

std::vector<std::string> SessionStore::names() const {
    std::vector<std::string> found;
    for (const fs::path& file : files_in(folder_ / "sessions")) {
        const std::string name = file.stem().string();
        if (file.extension() == ".session" && protocol::is_session_name(name)) found.push_back(name);
    }
    return found;
}

SessionRecord SessionStore::read(const std::string& name) const {
    const std::string bytes = content::read_file(record_file(name), protocol::kMaxBufferBytes);
    return content::about_file(record_file(name), [&] {
        auto record = protocol::decode<SessionRecord>(protocol::Bytes(bytes.begin(), bytes.end()));
        if (!record.log.starts_with(name + "-") || record.log.find('/') != std::string::npos) {
            throw InputError("does not name a log of this session");
        }
        return record;
    });
}

void SessionStore::write(const std::string& name, const SessionRecord& record) const {
    std::error_code ignored;
    fs::create_directory(folder_ / "sessions", ignored);
    WholeFile whole(record_file(name));
    whole.file().write(protocol::encode(record));
    whole.file().sync();
    whole.commit();
    fs::remove(failure_file(name), ignored);
}

void SessionStore::erase(const std::string& name) const {
    std::error_code ignored;
    fs::remove(record_file(name), ignored);
    fs::remove(failure_file(name), ignored);
}

std::map<int, fs::path> SessionStore::logs_of(const SessionRecord& record) const {
    const std::string prefix = fs::path(record.log).stem().string() + ".";
    std::map<int, fs::path> logs;
    for (const fs::path& file : files_in(folder_)) {
        const std::string name = file.filename().string();
        if (!name.starts_with(prefix) || file.extension() != ".crlog") continue;
        int number = name == record.log ? 1 : 0;
        std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
        if (number > 0 && number < INT32_MAX / 2) logs[number] = file;
    }
    return logs;
}

fs::path SessionStore::record_file(const std::string& name) const { return folder_ / "sessions" / (name + ".session"); }
fs::path SessionStore::failure_file(const std::string& name) const {
    return folder_ / "sessions" / (name + ".failures");
}

bool SessionStore::keeps_failing(const std::string& name) const {
    const std::vector<sim::Tick> ticks = CrashNote::read(failure_file(name));
    const auto real = [&](std::size_t back) { return static_cast<double>(ticks[ticks.size() - back]); };
    return ticks.size() >= 2 && std::abs(real(1) - real(2)) <= kSamePlaceTicks;
}

fs::path SessionStore::set_aside(const std::string& name) const {
    std::vector<fs::path> files = {failure_file(name), record_file(name)};
    try {
        for (const auto& [number, log] : logs_of(read(name))) files.push_back(log);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): without its record, its logs stay where they are
    }
    const fs::path aside = folder_ / "set-aside" / fmt::format("{}-{}", name, time_stamp());
    std::error_code ignored;
    fs::create_directories(aside, ignored);
    for (const fs::path& file : files) fs::rename(file, aside / file.filename(), ignored);
    return aside;
}

std::size_t SessionStore::count_set_aside() const { return files_in(folder_ / "set-aside").size(); }

}  // namespace crumple::server
