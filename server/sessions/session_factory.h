#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "server/platform/journal.h"
#include "server/sessions/session.h"

namespace crumple::server {

inline constexpr const char* kStrangeException = "its rules threw something that is not a std::exception";

/// Asks for the session that follows another, or that goes on from what is stored.
struct Succession {
    std::shared_ptr<SessionContext> context;
    /// It is over or has failed. Null for one that is only stored.
    std::unique_ptr<Session> session;
    bool has_failed = false;
    /// For the one that follows.
    std::uint32_t epoch = 0;
};

struct Successor {
    /// Null if none follows, or none yet.
    std::unique_ptr<Session> session;
    /// The fault of the disk that keeps it from resuming. It is worth asking again.
    std::string obstacle;
};

/// Each session's listing, for as long as the session lives. Any thread may use it, also while the session is busy.
class Listings {
public:
    void set(const std::shared_ptr<SessionContext>& context, Listing listing);
    /// Unlisted, if there is no such session.
    Listing find(const std::string& name) const;

private:
    mutable std::mutex mutex_;
    std::map<std::string, std::pair<std::weak_ptr<SessionContext>, Listing>> by_name_;
};

/// Builds and ends sessions, which is slow, away from the threads that others wait for. Any thread may use it.
struct SessionFactory {
    /// The log is `log` if that is given, and otherwise a new file in the data folder. See SessionRecord for `origin`.
    /// It waits for the disk, and a fault of that shows in the session's status. Throws InputError.
    std::unique_ptr<Session> create(const std::string& name, const content::LoadedScene& scene,
                                    const std::filesystem::path& log = {}, const std::string& origin = {},
                                    const Listing& listing = {}) const;
    /// Every session in the data folder, for `succeed` to resume. It reads none of them. Throws DiskError.
    std::vector<std::shared_ptr<SessionContext>> find_stored() const;
    /// For HostHooks::succeed. One that cannot go on is set aside. It never throws.
    Successor succeed(Succession succession, const Journal& journal) const;

    /// A built-in scene, or NAME.toml in the scene folder. The name comes from the network, so it is never a path.
    /// Throws InputError, also if the scene's rules cannot be made.
    content::LoadedScene load_named_scene(const std::string& name) const;

    SessionStore store() const { return SessionStore(data_folder, *disk); }

    SessionSettings settings;
    std::filesystem::path data_folder;
    /// Empty to allow only built-in scenes.
    std::filesystem::path scene_folder;
    /// Whether sessions are stored in the data folder, to be resumed after a stop, a crash or a failure.
    bool keeps_sessions = false;
    std::uint64_t roll_bytes = RecorderOptions{}.roll_bytes;
    Disk* disk = &system_disk();
    /// Of the data folder. It may be null.
    std::shared_ptr<DiskReserve> reserve;
    std::shared_ptr<Listings> listings = std::make_shared<Listings>();
    /// What to call the DefaultScene in a listing.
    std::string default_scene_name;
};

/// For a session whose log has ended. No later server resumes it.
void forget_session(SessionContext& context, const Journal& journal);

}  // namespace crumple::server
