#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "content/reading/loaded_scene.h"
#include "server/platform/disk.h"
#include "server/replay/idle_clock.h"

namespace crumple::server {

/// What a session needs of its scene, beyond the world.
struct SessionPlan {
    std::vector<sim::EntityId> seats;
    std::vector<sim::TimedCommand> script;
    content::RulesChoice rules;
    /// Those that may have to be spawned again. See SceneEntities.
    std::vector<sim::EntityRecord> entities;
    /// Their assets are the world's, and their looks are among the log's.
    std::vector<content::Prefab> prefabs;
    /// How many entities the scene began with, or 0 if that was not kept.
    std::uint32_t scene_size = 0;

    CRUMPLE_FIELDS(SessionPlan, seats, script, rules, entities, prefabs, scene_size)
};

/// What resuming a session takes, besides its logs. It is written once for each scene that the session plays.
struct SessionRecord {
    std::uint64_t lineage = 0;
    /// It keeps its place in the table, and nothing reads it.
    std::uint32_t first_epoch = 0;
    /// The name of log number 1.
    std::string log;
    /// Tells the scene that the server was started with from another.
    std::string origin;
    SessionPlan plan;
    /// Of that scene.
    std::vector<content::SourceFile> sources;
    /// See Listing.
    std::string scene;
    bool is_listed = false;

    CRUMPLE_FIELDS(SessionRecord, lineage, first_epoch, log, origin, plan, sources, scene, is_listed)
};

/// The sessions that a data folder holds for its next server. Threads may use it at once for different sessions.
/// Its members throw DiskError, unless they say otherwise.
class SessionStore {
public:
    explicit SessionStore(std::filesystem::path data_folder, Disk& disk = system_disk())
        : folder_(std::move(data_folder)), disk_(&disk) {}

    /// In order.
    std::vector<std::string> names() const;
    bool has(const std::string& name) const { return disk_->exists(record_file(name)); }
    /// Also throws InputError.
    SessionRecord read(const std::string& name) const;
    /// Whole or not at all.
    void write(const std::string& name, const SessionRecord& record) const;
    /// For records that an earlier server was killed while writing or erasing.
    void sync() const { disk_->sync_folder(folder_ / "sessions"); }
    /// Its logs stay.
    void erase(const std::string& name) const;
    /// Removes the files that an earlier server was still writing. It does not throw.
    void remove_drafts() const;

    /// By number.
    std::map<int, std::filesystem::path> logs_of(const SessionRecord& record) const;
    /// Those of its present scene. If its record is damaged, all that may be.
    std::vector<std::filesystem::path> logs_of(const std::string& name) const;
    /// The highest that a log of the record is known to have had, even if that has gone. 0 for none.
    int last_log_number(const std::string& name, const SessionRecord& record) const;
    void note_newest_log(const std::string& name, const std::filesystem::path& log) const;
    /// Where a LogArchiver has a marker for each log that it has handed on, named as the log's stem.
    std::filesystem::path marker_folder() const { return folder_ / "handed-on"; }
    std::filesystem::path clock_file(const std::string& name) const { return file_of(name, ".clock"); }
    std::filesystem::path shortcut_file(const std::string& name) const { return file_of(name, ".shortcut"); }
    std::vector<IdleClock> read_clock(const std::string& name) const;

    /// For a CrashNote.
    std::filesystem::path failure_file(const std::string& name) const { return file_of(name, ".failures"); }
    /// The ticks, oldest first.
    std::vector<sim::Tick> read_failures(const std::string& name) const;
    /// These two do not throw.
    void add_failure(const std::string& name, sim::Tick tick) const;
    std::size_t count_set_aside() const;
    /// Moves all of its files to a folder of their own, and returns that.
    std::filesystem::path set_aside(const std::string& name) const;

private:
    std::filesystem::path file_of(const std::string& name, const char* extension) const;
    std::filesystem::path record_file(const std::string& name) const { return file_of(name, ".session"); }
    std::filesystem::path newest_file(const std::string& name) const { return file_of(name, ".newest"); }

    std::filesystem::path folder_;
    Disk* disk_;
};

/// Whether the last two were at about the same tick, so that another try would fail too.
bool keeps_failing(const std::vector<sim::Tick>& failures);

/// Keeps one session's record on the disk. A record follows its first log there, so it never names one that is not.
/// Any thread may use it, and its members throw DiskError.
class RecordKeeper {
public:
    RecordKeeper(SessionStore store, std::string name) : store_(std::move(store)), name_(std::move(name)) {}

    /// For the record that a session has been resumed from.
    void note_found(const SessionRecord& record);
    /// Writes it, unless it is there already or the session has ended. It also notes which log is the newest.
    void keep(const SessionRecord& record, const std::filesystem::path& newest_log);
    /// For good.
    void erase();

private:
    SessionStore store_;
    std::string name_;
    std::mutex mutex_;
    /// What the record on the disk names.
    std::string stored_log_;
    std::filesystem::path noted_log_;
    bool is_synced_ = false;
    bool is_erased_ = false;
};

/// SESSION-DATE-TIME-RANDOM.crlog. Names sort by time, and two of one session that start within a second differ.
std::string new_log_name(const std::string& session);
/// Whether the name is such a one, or a numbered_path() of it, and so not that of a file that a user has put there.
bool is_server_log(const std::filesystem::path& file);

/// What is in a folder, in order of name. Nothing, if it cannot be listed.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

}  // namespace crumple::server
