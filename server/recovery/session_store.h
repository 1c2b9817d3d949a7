#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "content/reading/loaded_scene.h"

namespace crumple::server {

/// What a session needs of its scene, beyond the world.
struct SessionPlan {
    std::vector<sim::EntityId> seats;
    std::vector<sim::TimedCommand> script;
    content::RulesChoice rules;

    CRUMPLE_FIELDS(SessionPlan, seats, script, rules)
};

/// What resuming a session takes, besides its logs. It is written once for each scene that the session plays.
struct SessionRecord {
    std::uint64_t lineage = 0;
    /// The epoch of the run that began log number 1. Each run begins a later file, so its number gives a later epoch.
    std::uint32_t first_epoch = 0;
    /// The name of log number 1.
    std::string log;
    /// Tells the scene that the server was started with from another.
    std::string origin;
    SessionPlan plan;

    CRUMPLE_FIELDS(SessionRecord, lineage, first_epoch, log, origin, plan)
};

/// The sessions that a data folder holds for its next server. Threads may use it at once for different sessions.
class SessionStore {
public:
    explicit SessionStore(std::filesystem::path data_folder) : folder_(std::move(data_folder)) {}

    /// In order.
    std::vector<std::string> names() const;
    /// Throws InputError.
    SessionRecord read(const std::string& name) const;
    /// Whole or not at all. Throws if the disk fails.
    void write(const std::string& name, const SessionRecord& record) const;
    /// Its logs stay.
    void erase(const std::string& name) const;

    /// By number.
    std::map<int, std::filesystem::path> logs_of(const SessionRecord& record) const;
    std::filesystem::path failure_file(const std::string& name) const;
    /// Whether its last two failures were at about the same tick, so that another try would fail too.
    bool keeps_failing(const std::string& name) const;
    /// Moves all of its files to a folder of their own, and returns that.
    std::filesystem::path set_aside(const std::string& name) const;
    std::size_t count_set_aside() const;

private:
    std::filesystem::path record_file(const std::string& name) const;

    std::filesystem::path folder_;
};

/// What is in a folder, in order of name. Nothing, if it cannot be listed.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

}  // namespace crumple::server
