#include "server/recovery/session_store.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include <fmt/core.h>

#include "content/text/files.h"
#include "protocol/codec/flat.h"
#include "protocol/replication/ticket.h"
#include "server/platform/output_file.h"
#include "server/platform/utc_time.h"

namespace crumple::server {
namespace {

namespace fs = std::filesystem;

/// Twice what a restart can lose.
constexpr sim::Tick kSamePlaceTicks = 120;
constexpr std::size_t kMaxFailureFileBytes = 16 << 20;
constexpr std::size_t kMaxLogNameBytes = 255;
/// What follows the session's name in a log's. d is a decimal digit, and x a hexadecimal one.
constexpr std::string_view kLogNameTail = "-dddddddd-dddddd-xxxxxxxx";

/// 1 for "a.crlog" and 2 for "a.2.crlog". Nothing for what numbered_path() does not give.
std::optional<int> number_of_log(const fs::path& log) {
    const std::string name = log.filename().string();
    const std::size_t dot = std::min(name.find('.'), name.size() - 1);
    int number = 1;
    std::from_chars(name.data() + dot + 1, name.data() + name.size(), number);
    const bool fits = number > 0 && number < INT32_MAX / 2;
    return fits && numbered_path(name.substr(0, dot) + ".crlog", number) == name ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string new_log_name(const std::string& session) {
    return fmt::format("{}-{}-{:08x}.crlog", session, time_stamp(), static_cast<std::uint32_t>(protocol::random_id()));
}

bool is_server_log(const fs::path& file) {
    const std::string name = file.filename().string();
    const std::string_view stem = std::string_view(name).substr(0, name.find('.'));
    if (stem.size() <= kLogNameTail.size() || !number_of_log(file)) return false;
    const auto fits = [](char wanted, char found) {
        return wanted == '-' ? found == '-'
                             : (found >= '0' && found <= '9') || (wanted == 'x' && found >= 'a' && found <= 'f');
    };
    const std::size_t tail = stem.size() - kLogNameTail.size();
    return protocol::is_session_name(stem.substr(0, tail)) && std::ranges::equal(kLogNameTail, stem.substr(tail), fits);
}

std::vector<fs::path> files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    try_on_disk([&] { files = system_disk().list(folder); });
    return files;
}

std::vector<std::string> SessionStore::names() const {
    std::vector<std::string> found;
    for (const fs::path& file : disk_->list(folder_ / "sessions")) {
        const std::string name = file.stem().string();
        if (file.extension() == ".session" && protocol::is_session_name(name)) found.push_back(name);
    }
    return found;
}

SessionRecord SessionStore::read(const std::string& name) const {
    const std::optional<std::string> bytes = disk_->read_whole(record_file(name), protocol::kMaxBufferBytes);
    return content::about_file(record_file(name), [&] {
        if (!bytes) throw InputError("no such file");
        auto record = protocol::decode<SessionRecord>(protocol::Bytes(bytes->begin(), bytes->end()));
        if (!record.log.starts_with(name + "-") || record.log.find('/') != std::string::npos) {
            throw InputError("does not name a log of this session");
        }
        return record;
    });
}

void SessionStore::write(const std::string& name, const SessionRecord& record) const {
    disk_->make_folder(folder_ / "sessions");
    disk_->sync_folder(folder_);
    // Any in it were another scene's. With its block taken now, a crash can be noted on a disk that is full.
    disk_->open(failure_file(name), Disk::Opening::kReplace)->write("\n");
    disk_->write_whole(record_file(name), protocol::encode(record));
}

void SessionStore::erase(const std::string& name) const {
    for (const fs::path& file :
         {record_file(name), failure_file(name), clock_file(name), shortcut_file(name), newest_file(name)}) {
        disk_->remove(file);
    }
    if (disk_->exists(folder_ / "sessions")) sync();
}

void SessionStore::remove_drafts() const {
    try_on_disk([&] {
        for (const fs::path& file : disk_->list(folder_)) {
            if (file.extension() == kDraftExtension && is_server_log(file.stem())) disk_->remove(file);
        }
        for (const fs::path& file : disk_->list(folder_ / "sessions")) {
            if (file.extension() == kDraftExtension) disk_->remove(file);
        }
    });
}

std::map<int, fs::path> SessionStore::logs_of(const SessionRecord& record) const {
    std::map<int, fs::path> logs;
    for (const fs::path& file : disk_->list(folder_)) {
        const std::optional<int> number = number_of_log(file);
        if (number && numbered_path(record.log, *number) == file.filename()) logs[*number] = file;
    }
    return logs;
}

std::vector<fs::path> SessionStore::logs_of(const std::string& name) const {
    std::vector<fs::path> logs;
    try {
        for (const auto& [number, log] : logs_of(read(name))) logs.push_back(log);
    } catch (const InputError&) {
        const auto is_own = [&](const std::string& log) {
            return is_server_log(log) && log.starts_with(name) && log.find('.') == name.size() + kLogNameTail.size();
        };
        // Names sort by time, and a scene that began before that of the newest log is over.
        const std::string newest = disk_->read_whole(newest_file(name), kMaxLogNameBytes).value_or("");
        const std::string since = is_own(newest) ? newest.substr(0, newest.rfind('-')) : "";
        for (const fs::path& file : disk_->list(folder_)) {
            if (const std::string log = file.filename().string(); is_own(log) && log >= since) logs.push_back(file);
        }
    }
    return logs;
}

int SessionStore::last_log_number(const std::string& name, const SessionRecord& record) const {
    int last = 0;
    const auto consider = [&](const std::string& log) {
        const std::optional<int> number = log.empty() ? std::nullopt : number_of_log(log);
        if (number && numbered_path(record.log, *number) == log) last = std::max(last, *number);
    };
    const auto consider_note = [&](const fs::path& file) {
        consider(disk_->read_whole(file, kMaxLogNameBytes).value_or(""));
    };
    consider_note(newest_file(name));
    // A session may have been brought back without its note, or have none, as after a full disk or an upgrade.
    try_on_disk([&] {
        for (const fs::path& aside : disk_->list(folder_ / "set-aside")) {
            try_on_disk([&] { consider_note(aside / newest_file(name).filename()); });
        }
    });
    try_on_disk([&] {
        for (const fs::path& marker : disk_->list(marker_folder())) consider(marker.filename().string() + ".crlog");
    });
    return last;
}

void SessionStore::note_newest_log(const std::string& name, const fs::path& log) const {
    const std::string text = log.filename().string();
    disk_->write_whole(newest_file(name), protocol::Bytes(text.begin(), text.end()));
}

std::vector<IdleClock> SessionStore::read_clock(const std::string& name) const {
    return IdleClock::read(disk_->read_whole(clock_file(name), IdleClock::kBytes).value_or(""));
}

fs::path SessionStore::file_of(const std::string& name, const char* extension) const {
    return folder_ / "sessions" / (name + extension);
}

std::vector<sim::Tick> SessionStore::read_failures(const std::string& name) const {
    std::istringstream text(disk_->read_whole(failure_file(name), kMaxFailureFileBytes).value_or(""));
    std::vector<sim::Tick> ticks;
    // A line that a fault broke off has no end, or has zeros before the next, and its digits are another number.
    for (std::string line; std::getline(text, line) && !text.eof();) {
        sim::Tick tick = 0;
        const char* start = line.data() + (line.rfind('\0') + 1);
        if (std::from_chars(start, line.data() + line.size(), tick).ec == std::errc{}) ticks.push_back(tick);
    }
    return ticks;
}

void SessionStore::add_failure(const std::string& name, sim::Tick tick) const {
    try_on_disk([&] { disk_->open(failure_file(name), Disk::Opening::kAppend)->write(std::to_string(tick) + "\n"); });
}

bool keeps_failing(const std::vector<sim::Tick>& failures) {
    const auto real = [&](std::size_t back) { return static_cast<double>(failures[failures.size() - back]); };
    return failures.size() >= 2 && std::abs(real(1) - real(2)) <= kSamePlaceTicks;
}

fs::path SessionStore::set_aside(const std::string& name) const {
    // The logs go first, since only the record keeps them from being removed as old.
    std::vector<fs::path> files = logs_of(name);
    files.insert(files.end(),
                 {record_file(name), failure_file(name), clock_file(name), shortcut_file(name), newest_file(name)});
    const fs::path first_choice = folder_ / "set-aside" / fmt::format("{}-{}", name, time_stamp());
    fs::path aside = first_choice;
    for (int number = 2; disk_->exists(aside); ++number) aside = numbered_path(first_choice, number);
    for (const fs::path& folder : {aside.parent_path(), aside}) {
        disk_->make_folder(folder);
        disk_->sync_folder(folder.parent_path());
    }
    for (const fs::path& file : files) {
        if (disk_->exists(file)) disk_->rename(file, aside / file.filename());
    }
    for (const fs::path& folder : {aside, folder_ / "sessions", folder_})
        try_on_disk([&] { disk_->sync_folder(folder); });
    return aside;
}

std::size_t SessionStore::count_set_aside() const {
    std::size_t count = 0;
    const auto is_record = [](const fs::path& file) { return file.extension() == ".session"; };
    try_on_disk([&] {
        for (const fs::path& aside : disk_->list(folder_ / "set-aside")) {
            try_on_disk([&] { count += std::ranges::count_if(disk_->list(aside), is_record); });
        }
    });
    return count;
}

void RecordKeeper::note_found(const SessionRecord& record) {
    const std::lock_guard lock(mutex_);
    stored_log_ = record.log;
}

void RecordKeeper::keep(const SessionRecord& record, const fs::path& newest_log) {
    const std::lock_guard lock(mutex_);
    if (is_erased_) return;
    if (stored_log_ != record.log || !store_.has(name_)) {
        is_synced_ = false;
        store_.write(name_, record);
        stored_log_ = record.log;
    } else if (!is_synced_) {
        store_.sync();
    }
    is_synced_ = true;
    // The log is worth more than the note, so a failure only waits for the next sync.
    if (noted_log_ != newest_log && try_on_disk([&] { store_.note_newest_log(name_, newest_log); }))
        noted_log_ = newest_log;
}

void RecordKeeper::erase() {
    const std::lock_guard lock(mutex_);
    is_erased_ = true;
    store_.erase(name_);
}

}  // namespace crumple::server
