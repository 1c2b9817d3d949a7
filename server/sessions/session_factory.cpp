#include "server/sessions/session_factory.h"

#include <atomic>
#include <ranges>
#include <thread>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"
#include "server/platform/utc_time.h"
#include "server/recovery/crash_note.h"
#include "server/recovery/restore_world.h"
#include "server/recovery/session_store.h"
#include "server/rules/rule_book.h"

namespace crumple::server {
namespace {

/// Where a crash while reading the log counts as having been: far from any tick.
constexpr sim::Tick kWhileRestoring = -1'000'000;

/// What a session hands on to the one that follows it in the same process.
struct Handover {
    protocol::Lineage lineage;
    std::shared_ptr<EventLog> events = std::make_shared<EventLog>();
};

/// Names sort by time. The random part keeps apart two sessions of one name that start within a second.
std::string log_name(const std::string& session) {
    return fmt::format("{}-{}-{:08x}.crlog", session, time_stamp(), static_cast<std::uint32_t>(protocol::random_id()));
}

RecorderOptions log_options_for(const SessionFactory& factory, const std::string& name,
                                const std::filesystem::path& log) {
    if (log == kNoLog) return {.file = log, .replace = true, .roll_bytes = UINT64_MAX};
    return {.file = log.empty() ? factory.data_folder / log_name(name) : log,
            .replace = !log.empty(),
            .roll_bytes = factory.roll_bytes};
}

std::unique_ptr<Session> launch(const SessionFactory& factory, SessionStart start, const RecorderOptions& log) {
    start.load_scene = [factory](const std::string& scene) {
        return std::make_shared<const content::LoadedScene>(factory.load_named_scene(scene));
    };
    if (factory.keeps_sessions) start.failure_file = SessionStore(factory.data_folder).failure_file(start.name);
    auto session = std::make_unique<Session>(std::move(start), log, factory.settings);
    // So that a session can be resumed from the moment that anyone knows of it.
    session->flush_log().wait();
    return session;
}

std::unique_ptr<Session> begin_scene(const SessionFactory& factory, const std::string& name,
                                     const content::LoadedScene& loaded, const RecorderOptions& log,
                                     const std::string& origin, const Handover& handover) {
    const SessionPlan plan{Seats::of(loaded.scene), loaded.scene.commands, loaded.rules};
    const auto& [lineage, events] = handover;
    auto session =
        launch(factory,
               {name, sim::World(loaded.scene, factory.settings.execution), plan, loaded.looks, lineage, events}, log);
    if (factory.keeps_sessions) {
        SessionStore(factory.data_folder).write(name, {lineage.id, lineage.epoch, log.file.filename(), origin, plan});
    }
    return session;
}

/// From the newest log that has a tick. One that has none is of no use, and would not verify, so it goes.
std::optional<RestoredWorld> latest_world(const std::map<int, std::filesystem::path>& logs,
                                          const sim::Execution& execution) {
    for (const auto& [number, log] : std::views::reverse(logs)) {
        if (!is_empty_log(log)) return restore_world(log, execution);
        std::error_code ignored;
        std::filesystem::remove(log, ignored);
    }
    return std::nullopt;
}

/// Numbers that are higher than any that an earlier process gave, so that a reader who asks for those sees a gap.
std::shared_ptr<EventLog> events_after_a_restart() {
    return std::make_shared<EventLog>(std::chrono::system_clock::now().time_since_epoch() /
                                      std::chrono::microseconds(1));
}

std::unique_ptr<Session> resume_stored(const SessionFactory& factory, const std::string& name, const Journal& journal,
                                       const std::optional<Handover>& handover) {
    const SessionStore store(factory.data_folder);
    const auto set_aside = [&](const std::string& cause) {
        const std::string text = fmt::format("is set aside in {}: {}", store.set_aside(name).string(), cause);
        journal(Severity::kError, about_session("session_set_aside", name, content::printable(text)));
        return nullptr;
    };
    if (store.keeps_failing(name)) return set_aside("it has failed twice at the same place");
    try {
        const std::filesystem::path failure_file = store.failure_file(name);
        const CrashNote note(failure_file, kWhileRestoring);
        const SessionRecord record = store.read(name);
        const auto logs = store.logs_of(record);
        std::optional<RestoredWorld> restored = latest_world(logs, factory.settings.execution);
        if (!restored) return set_aside("it has no log to resume from");
        const int last_number = logs.rbegin()->first;
        const auto [lineage, events] =
            handover.value_or(Handover{{record.lineage, record.first_epoch + last_number}, events_after_a_restart()});
        const std::string& caveat = restored->caveat;
        journal(caveat.empty() ? Severity::kInfo : Severity::kWarning,
                about_session("session_resumed", name,
                              "is resumed from its log" + (caveat.empty() ? "" : ", but " + caveat)));
        return launch(factory,
                      {name, std::move(restored->world), record.plan, std::move(restored->looks), lineage, events},
                      {.file = factory.data_folder / record.log,
                       .roll_bytes = factory.roll_bytes,
                       .first_number = last_number + 1});
    } catch (const std::exception& error) {
        return set_aside(error.what());
    }
}

}  // namespace

std::unique_ptr<Session> SessionFactory::create(const std::string& name, const content::LoadedScene& scene,
                                                const std::filesystem::path& log, const std::string& origin) const {
    return begin_scene(*this, name, scene, log_options_for(*this, name, log), origin, {});
}

std::vector<std::unique_ptr<Session>> SessionFactory::resume_all(const Journal& journal) const {
    const std::vector<std::string> names =
        keeps_sessions ? SessionStore(data_folder).names() : std::vector<std::string>{};
    std::vector<std::unique_ptr<Session>> sessions(names.size());
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> threads(
        std::min<std::size_t>(names.size(), std::max(std::thread::hardware_concurrency(), 1U)));
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            for (std::size_t i = next++; i < names.size(); i = next++) {
                sessions[i] = resume_stored(*this, names[i], journal, std::nullopt);
            }
        });
    }
    threads.clear();
    std::erase(sessions, nullptr);
    return sessions;
}

std::unique_ptr<Session> SessionFactory::succeed(std::unique_ptr<Session> session, bool has_failed,
                                                 const Journal& journal) const {
    const std::string name = session->name();
    const SessionStore store(data_folder);
    const Handover handover{{session->lineage().id, session->lineage().epoch + 1}, session->dispatcher().log()};
    try {
        if (!has_failed && session->next_scene() == nullptr) {
            finish(*session);
            return nullptr;
        }
        if (!has_failed) {
            session->close();
            RecorderOptions log = data_folder.empty() ? session->log_options() : log_options_for(*this, name, {});
            log.replace = log.file == kNoLog;
            auto next = begin_scene(*this, name, *session->next_scene(), log,
                                    keeps_sessions ? store.read(name).origin : "", handover);
            journal(Severity::kInfo, about_session("scene_changed", name, "has gone on to another scene"));
            return next;
        }
    } catch (const std::exception& error) {
        journal(Severity::kError, about_session("session_failed", name, "failed: " + content::printable(error.what())));
    }
    if (!keeps_sessions) return nullptr;
    CrashNote::add(store.failure_file(name), session->world().tick());
    // Its world may be in any state, so its log is left without a last snapshot.
    session.reset();
    return resume_stored(*this, name, journal, handover);
}

SessionStatus SessionFactory::finish(Session& session) const {
    if (keeps_sessions) SessionStore(data_folder).erase(session.name());
    return session.close();
}

content::LoadedScene SessionFactory::load_named_scene(const std::string& name) const {
    const bool is_built_in = content::built_in_text("scenes", name).has_value();
    const std::filesystem::path file = scene_folder / (name + ".toml");
    if (!is_built_in && (scene_folder.empty() || !protocol::is_session_name(name) || !content::file_exists(file))) {
        throw InputError(fmt::format("{} is neither a built-in scene ({}) nor the name of one in the --scenes folder",
                                     content::in_quotes(name),
                                     content::joined(content::built_in_names("scenes"), ", ")));
    }
    content::LoadedScene scene = content::load_scene(is_built_in ? name : file.string());
    make_rules(settings.rule_book, scene.rules);
    return scene;
}

}  // namespace crumple::server
