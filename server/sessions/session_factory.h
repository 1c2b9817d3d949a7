#pragma once

#include <memory>

#include "server/platform/journal.h"
#include "server/sessions/session.h"

namespace crumple::server {

/// Builds and ends sessions, which is slow, away from the threads that others wait for. Any thread may use it.
struct SessionFactory {
    /// The log is `log` if that is given, and otherwise a new file in the data folder. See SessionRecord for `origin`.
    /// Throws InputError, or std::runtime_error if the disk fails.
    std::unique_ptr<Session> create(const std::string& name, const content::LoadedScene& scene,
                                    const std::filesystem::path& log = {}, const std::string& origin = {}) const;
    /// Every session in the data folder. One that cannot go on is set aside.
    std::vector<std::unique_ptr<Session>> resume_all(const Journal& journal) const;
    /// For HostHooks::succeed. It never throws.
    std::unique_ptr<Session> succeed(std::unique_ptr<Session> session, bool has_failed, const Journal& journal) const;
    /// Closes its log. No later server resumes it.
    SessionStatus finish(Session& session) const;

    /// A built-in scene, or NAME.toml in the scene folder. The name comes from the network, so it is never a path.
    /// Throws InputError, also if the scene's rules cannot be made.
    content::LoadedScene load_named_scene(const std::string& name) const;

    SessionSettings settings;
    std::filesystem::path data_folder;
    /// Empty to allow only built-in scenes.
    std::filesystem::path scene_folder;
    /// Whether sessions are stored in the data folder, to be resumed after a stop, a crash or a failure.
    bool keeps_sessions = false;
    std::uint64_t roll_bytes = RecorderOptions{}.roll_bytes;
};

/// As a session's log, it records nothing.
inline constexpr const char* kNoLog = "/dev/null";

}  // namespace crumple::server
