#include "server/sessions/session_factory.h"

#include <ranges>

#include <fmt/core.h>

#include "content/built_in/built_in.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "crumple/error.h"
#include "server/platform/output_file.h"
#include "server/recovery/restore_world.h"
#include "server/recovery/session_store.h"
#include "server/rules/rule_book.h"

namespace crumple::server {
namespace {

/// Where a crash while reading the log counts as having been: far from any tick.
constexpr sim::Tick kWhileRestoring = -1'000'000;

std::shared_ptr<SessionContext> make_context(const SessionFactory& factory, const std::string& name,
                                             std::uint64_t first_event) {
    const std::filesystem::path failure_file = factory.keeps_sessions ? factory.store().failure_file(name) : "";
    auto context =
        std::make_shared<SessionContext>(name, *factory.disk, factory.settings.memory_bytes, failure_file, first_event);
    if (factory.keeps_sessions) context->record = std::make_shared<RecordKeeper>(factory.store(), name);
    return context;
}

RecorderOptions log_options_for(const SessionFactory& factory, const std::string& name,
                                const std::filesystem::path& log) {
    if (log == kNoLog) return {.file = log, .replace = true, .roll_bytes = UINT64_MAX};
    return {.file = log.empty() ? factory.data_folder / new_log_name(name) : log,
            .replace = !log.empty(),
            .roll_bytes = factory.roll_bytes,
            .disk = factory.disk,
            .reserve = log.empty() ? factory.reserve : nullptr};
}

/// A match hands back only the pointer to the scene that it has chosen, so the name rides in that pointer's deleter.
struct NamedSceneDeleter : std::default_delete<const content::LoadedScene> {
    std::string name;
};

std::string name_of(const std::shared_ptr<const content::LoadedScene>& scene) {
    const auto* named = std::get_deleter<NamedSceneDeleter>(scene);
    return named != nullptr ? named->name : "";
}

/// It does not wait for the disk, so a full or stalled one holds up no match.
std::unique_ptr<Session> launch(const SessionFactory& factory, SessionStart start, RecorderOptions log,
                                SessionRecord record) {
    start.load_scene = [factory](const std::string& scene) {
        return std::shared_ptr<const content::LoadedScene>(new content::LoadedScene(factory.load_named_scene(scene)),
                                                           NamedSceneDeleter{{}, scene});
    };
    // The session that the server was started with has an origin, and is no secret.
    factory.listings->set(start.context, {record.scene, record.is_listed || !record.origin.empty()});
    if (const std::shared_ptr<RecordKeeper> keeper = start.context->record) {
        log.clock_file = factory.store().clock_file(start.context->name);
        log.shortcut_file = factory.store().shortcut_file(start.context->name);
        log.on_sync = [keeper, kept = std::make_shared<const SessionRecord>(std::move(record))](
                          const std::filesystem::path& file) { keeper->keep(*kept, file); };
    }
    return std::make_unique<Session>(std::move(start), log, factory.settings);
}

std::unique_ptr<Session> begin_scene(const SessionFactory& factory, const std::shared_ptr<SessionContext>& context,
                                     const content::LoadedScene& loaded, const Listing& listing,
                                     const RecorderOptions& log, const protocol::Lineage& lineage,
                                     Carried carried = {}) {
    sim::World world(loaded.scene, context->watchdog.watch_new_world(factory.settings.execution));
    SessionPlan plan = plan_of(loaded);
    carried.add_to(plan);
    auto session = launch(factory, {context, std::move(world), plan, loaded.looks, lineage, std::move(carried)}, log,
                          {lineage.id, 0, log.file.filename(), context->origin, plan, context->sources, listing.scene,
                           listing.is_listed});
    context->failures.emplace();
    return session;
}

/// One request to SessionFactory::succeed.
class SuccessorMaker {
public:
    SuccessorMaker(const SessionFactory& factory, const Succession& succession, const Journal& journal)
        : factory_(factory),
          store_(factory.store()),
          context_(succession.context),
          epoch_(succession.epoch),
          journal_(journal) {}

    /// Null if the session must go on from its log.
    std::unique_ptr<Session> change_scene(std::unique_ptr<Session> old) const {
        const CrashNote::Scope blamed(context_->watchdog.crash_note(), old->world().tick());
        const std::shared_ptr<const content::LoadedScene> scene = old->next_scene();
        const protocol::Lineage lineage{old->lineage().id, epoch_};
        const Listing listing{name_of(scene), factory_.listings->find(name()).is_listed};
        Carried carried = old->carried();
        RecorderOptions log = factory_.data_folder.empty() ? old->log_options() : log_options_for(factory_, name(), {});
        log.replace = log.file == kNoLog;
        old->end_log();
        old.reset();
        return attempt([&] {
            auto next = begin_scene(factory_, context_, *scene, listing, log, lineage, std::move(carried));
            report(Severity::kInfo, "scene_changed", "has gone on to another scene");
            return next;
        });
    }

    void note_failure(sim::Tick tick) const {
        context_->disk_queue->wait();
        store_.add_failure(name(), tick);
        if (context_->failures) context_->failures->push_back(tick);
    }

    Successor resume() const {
        const CrashNote::Scope blamed(context_->watchdog.crash_note(), kWhileRestoring);
        std::unique_ptr<Session> session;
        try {
            session = read_back();
        } catch (const DiskError& error) {
            return {nullptr, error.what()};
        } catch (const Cancelled&) {
            return {};
        } catch (const std::exception& error) {
            set_aside(error.what());
        } catch (...) {
            set_aside(kStrangeException);
        }
        const std::shared_ptr<const DefaultScene> fresh = std::exchange(context_->default_scene, nullptr);
        if (session || !fresh) return {std::move(session)};
        context_->origin = fresh->origin;
        context_->sources = fresh->loaded.sources;
        return {attempt([&] {
            return begin_scene(factory_, context_, fresh->loaded, {factory_.default_scene_name},
                               log_options_for(factory_, name(), {}), {.epoch = epoch_});
        })};
    }

private:
    const std::string& name() const { return context_->name; }

    void report(Severity severity, std::string_view event, const std::string& what) const {
        journal_(severity, about_session(event, name(), content::printable(what)));
    }

    std::unique_ptr<Session> attempt(const std::function<std::unique_ptr<Session>()>& make) const {
        try {
            return make();
        } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): nobody waits for it
        } catch (const std::exception& error) {
            report(Severity::kError, "session_failed", std::string("failed: ") + error.what());
        } catch (...) {
            report(Severity::kError, "session_failed", std::string("failed: ") + kStrangeException);
        }
        return nullptr;
    }

    /// Null if it is the default session, and began with another scene than the server's.
    std::unique_ptr<Session> read_back() const {
        const SessionRecord record = store_.read(name());
        if (const std::shared_ptr<const DefaultScene>& wanted = context_->default_scene) {
            const std::optional<std::string> edited = content::find_edited(record.sources, wanted->loaded.sources);
            if (record.origin != wanted->origin || edited) {
                const std::string cause = record.origin == wanted->origin ? "another " + *edited : "another scene";
                report(Severity::kWarning, "scene_differs", "began with " + cause + ", so it starts afresh");
                return nullptr;
            }
        }
        if (!context_->failures) context_->failures = store_.read_failures(name());
        if (keeps_failing(*context_->failures)) throw InputError("it has failed twice at the same place");

        const std::map<int, std::filesystem::path> logs = store_.logs_of(record);
        const int last_number = store_.last_log_number(name(), record);
        std::vector<std::pair<std::filesystem::path, LogOpening>> useless;
        for (const auto& [number, log] : std::views::reverse(logs)) {
            if (const LogOpening opening = inspect_opening(*factory_.disk, log); opening != LogOpening::kWhole) {
                useless.emplace_back(log, opening);
                continue;
            }
            RestoredWorld restored =
                restore_world(*factory_.disk, log, {store_.read_clock(name()), store_.shortcut_file(name())},
                              factory_.settings.execution, context_->watchdog);
            if (last_number > logs.rbegin()->first) {
                note_lost(numbered_path(record.log, last_number), "is missing", restored.caveat);
            }
            clear_away(useless, restored.caveat);
            // The last server may have been killed before it synced this, and it is all there is until the next is.
            context_->disk_queue->post([disk = factory_.disk, file = log] {
                try_on_disk([&] {
                    if (disk->exists(file)) disk->open(file, Disk::Opening::kAppend)->sync();
                });
            });
            return go_on(record, std::move(restored), log, std::max(last_number, logs.rbegin()->first) + 1);
        }
        throw InputError("it has no log to resume from");
    }

    static void note_lost(const std::filesystem::path& log, std::string_view fate, std::string& caveat) {
        caveat += fmt::format("{}without {}, which {}", caveat.empty() ? "" : ", and ", log.filename().string(), fate);
    }

    /// Logs without a first snapshot would not verify.
    void clear_away(const std::vector<std::pair<std::filesystem::path, LogOpening>>& logs, std::string& caveat) const {
        for (const auto& entry : logs) {
            const std::filesystem::path& log = entry.first;
            if (entry.second == LogOpening::kCutOff) {
                try_on_disk([&] { factory_.disk->remove(log); });
                note_lost(log, "ends before its first snapshot", caveat);
                continue;
            }
            try_on_disk([&] { factory_.disk->rename(log, log.string() + ".damaged"); });
            note_lost(log, "is damaged", caveat);
        }
    }

    std::unique_ptr<Session> go_on(const SessionRecord& record, RestoredWorld restored,
                                   const std::filesystem::path& from, int next_number) const {
        context_->origin = record.origin;
        context_->sources = record.sources;
        context_->record->note_found(record);
        RecorderOptions log = log_options_for(factory_, name(), {});
        log.file = factory_.data_folder / record.log;
        log.first_number = next_number;
        log.lone_snapshot = restored.has_ticks ? "" : from;
        auto session = launch(factory_,
                              {context_,
                               std::move(restored.world),
                               record.plan,
                               std::move(restored.looks),
                               {record.lineage, epoch_},
                               {.private_data = std::move(restored.private_data)}},
                              log, record);
        report(restored.caveat.empty() ? Severity::kInfo : Severity::kWarning, "session_resumed",
               fmt::format("is resumed from its log at tick {}{}", session->world().tick(),
                           restored.caveat.empty() ? "" : ", but " + restored.caveat));
        return session;
    }

    void set_aside(const std::string& cause) const {
        // Its name may be another session's by now.
        if (context_->watchdog.is_cancelled()) return;
        std::string place;
        try {
            place = "in " + store_.set_aside(name()).string();
        } catch (const DiskError& error) {
            place = std::string("where it is (") + error.what() + ")";
        }
        report(Severity::kError, "session_set_aside", "is set aside " + place + ": " + cause);
    }

    const SessionFactory& factory_;
    SessionStore store_;
    std::shared_ptr<SessionContext> context_;
    std::uint32_t epoch_;
    const Journal& journal_;
};

}  // namespace

void Listings::set(const std::shared_ptr<SessionContext>& context, Listing listing) {
    const std::lock_guard lock(mutex_);
    std::erase_if(by_name_, [](const auto& entry) { return entry.second.first.expired(); });
    // The name of one that has been abandoned may be another's by now.
    if (!context->watchdog.is_cancelled()) by_name_[context->name] = {context, std::move(listing)};
}

Listing Listings::find(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second.second : Listing{};
}

std::unique_ptr<Session> SessionFactory::create(const std::string& name, const content::LoadedScene& scene,
                                                const std::filesystem::path& log, const std::string& origin,
                                                const Listing& listing) const {
    const std::shared_ptr<SessionContext> context = make_context(*this, name, 1);
    context->origin = origin;
    if (!origin.empty()) context->sources = scene.sources;
    try {
        auto session = begin_scene(*this, context, scene, listing, log_options_for(*this, name, log), {});
        // So that it can be resumed from the moment that anyone knows of it.
        context->disk_queue->wait();
        return session;
    } catch (const OutOfMemory& error) {
        throw InputError(std::string("the scene cannot be hosted: ") + error.what());
    }
}

std::vector<std::shared_ptr<SessionContext>> SessionFactory::find_stored() const {
    if (!keeps_sessions) return {};
    store().remove_drafts();
    try_on_disk([&] { store().sync(); });
    // Higher than any number that an earlier process gave an event, so that a reader who asks for those sees a gap.
    const auto first_event = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
    std::vector<std::shared_ptr<SessionContext>> contexts;
    for (const std::string& name : store().names()) contexts.push_back(make_context(*this, name, first_event));
    return contexts;
}

Successor SessionFactory::succeed(Succession succession, const Journal& journal) const {
    const SuccessorMaker maker(*this, succession, journal);
    if (std::unique_ptr<Session> old = std::move(succession.session)) {
        const sim::Tick tick = old->world().tick();
        if (succession.has_failed) {
            // Its world may be in any state, so its log is left without a last snapshot.
            old.reset();
        } else if (old->next_scene() == nullptr) {
            old->close();
            forget_session(*succession.context, journal);
            return {};
        } else if (std::unique_ptr<Session> next = maker.change_scene(std::move(old))) {
            return {std::move(next)};
        }
        if (!keeps_sessions || succession.context->watchdog.is_cancelled()) return {};
        maker.note_failure(tick);
    }
    return maker.resume();
}

void forget_session(SessionContext& context, const Journal& journal) {
    try {
        if (context.record) context.record->erase();
    } catch (const DiskError& error) {
        journal(Severity::kError,
                about_session("log_failed", context.name,
                              std::string("has ended, but the next start may resume it: ") + error.what()));
    }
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
