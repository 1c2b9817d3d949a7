// `play` and `replay view`.
#include <utility>

#include "cli/command.h"
#include "cli/local_game.h"
#include "cli/printing.h"
#include "cli/viewer_process.h"
#include "content/scene/bake_cache.h"
#include "content/scene/load_scene.h"
#include "content/text/files.h"
#include "content/text/text.h"
#include "server/offline/scripted_run.h"
#include "server/platform/output_file.h"
#include "server/platform/secrets.h"
#include "server/platform/stop_signal.h"
#include "server/scripting/script_rules.h"

namespace crumple::cli {
namespace {

using MessageKind = viewer::Message::Kind;

struct ScenePlay {
    /// A file, or the name of a built-in scene.
    std::string scene;
    /// Empty for the first.
    std::string seat;
    bool spectate = false;
    int bots = 0;
    std::filesystem::path log;
};

/// Tells when any of a scene's files has changed, and then stayed as it is for a moment, as an editor may write it in
/// several goes.
class FileWatch {
public:
    FileWatch(const std::filesystem::path& scene, const content::LoadedScene& loaded) : files_{scene} {
        for (const content::SourceFile& source : loaded.sources) files_.push_back(scene.parent_path() / source.path);
        known_ = latest_ = state();
    }

    bool has_changed() {
        constexpr auto kPeriod = std::chrono::milliseconds(150);
        const auto now = std::chrono::steady_clock::now();
        if (now < next_look_) return false;
        next_look_ = now + kPeriod;
        const State before = std::exchange(latest_, state());
        return before == latest_ && std::exchange(known_, latest_) != latest_;
    }

private:
    using State = std::vector<std::pair<std::filesystem::file_time_type, std::uintmax_t>>;

    State state() const {
        State all;
        std::error_code missing;
        for (const std::filesystem::path& file : files_)
            all.emplace_back(last_write_time(file, missing), file_size(file, missing));
        return all;
    }

    std::vector<std::filesystem::path> files_;
    State known_;
    State latest_;
    std::chrono::steady_clock::time_point next_look_;
};

/// A server gives out the first free seat, so the wanted one is put first.
content::LoadedScene load_with_seat(const std::string& name, const std::string& seat) {
    content::LoadedScene loaded = content::load_scene(name);
    for (const std::string& warning : loaded.warnings) print_warning(warning);
    sim::Scene& scene = loaded.scene;
    if (seat.empty()) return loaded;
    const auto wanted = std::ranges::find(
        scene.seats, seat, [&scene](sim::EntityId id) { return scene.entities[static_cast<std::size_t>(id)].name; });
    if (wanted == scene.seats.end()) {
        throw InputError(content::printable(name) + " has no seat named " + content::in_quotes(seat));
    }
    std::rotate(scene.seats.begin(), wanted, wanted + 1);
    return loaded;
}

class SceneHost {
public:
    explicit SceneHost(const ScenePlay& play)
        : play_(play),
          scene_(load_with_seat(play.scene, play.seat)),
          makes_seats_(server::script_makes_seats(scene_.rules)),
          watch_(play.scene, scene_) {}

    ExitCode run(const ViewerArguments& arguments) {
        ViewerProcess viewer(arguments);
        const ExitCode code =
            viewer.run_until_closed([&](const viewer::Message& message) { handle(message, viewer.channel()); },
                                    [&] {
                                        if (game_ && watch_.has_changed()) reload(play_.seat, viewer.channel(), true);
                                        return true;
                                    });
        if (game_) game_->end();
        return code;
    }

private:
    bool spectates() const { return play_.spectate || (game_->seats() == 0 && !makes_seats_); }

    void handle(viewer::Message message, viewer::Channel& channel) {
        // The scene starts once there is a window, so that its first commands are seen.
        if (!game_) game_.emplace(scene_, play_.log, content::folder_of(play_.scene));
        if (message.kind == MessageKind::kReload) reload(message.text.empty() ? play_.seat : message.text, channel);
        if (message.kind == MessageKind::kJoined) {
            game_->start_bots(makes_seats_ ? play_.bots : std::min(play_.bots, game_->seats() - (spectates() ? 0 : 1)));
        }
        if (message.kind == MessageKind::kJoin && spectates()) message.kind = MessageKind::kWatch;
        relay_request(message, game_->address(), channel);
    }

    /// A scene with a mistake leaves the old one running. If only its script was saved, the match goes on with that.
    void reload(const std::string& seat, viewer::Channel& channel, bool was_saved = false) {
        try {
            content::LoadedScene loaded = load_with_seat(play_.scene, seat);
            watch_ = FileWatch(play_.scene, loaded);
            makes_seats_ = server::script_makes_seats(loaded.rules);
            const bool is_same_world =
                loaded.scene == scene_.scene && loaded.looks == scene_.looks && loaded.prefabs == scene_.prefabs;
            const bool keeps_match =
                was_saved && is_same_world && !scene_.rules.scripts.empty() && !loaded.rules.scripts.empty();
            scene_ = std::move(loaded);
            if (keeps_match && game_->reload_rules(scene_.rules)) {
                print_note("Reloaded " + content::printable(scene_.rules.label()));
                channel.send(MessageKind::kNotice, "Reloaded the script");
                return;
            }
        } catch (const InputError& error) {
            print_error(error.what());
            channel.send(MessageKind::kProblem, error.what());
            return;
        }
        play_.seat = seat;
        game_.reset();
        handle({MessageKind::kJoin}, channel);
        print_note("Reloaded " + content::printable(play_.scene));
        channel.send(MessageKind::kNotice, "Reloaded");
    }

    ScenePlay play_;
    content::LoadedScene scene_;
    bool makes_seats_;
    FileWatch watch_;
    std::optional<LocalGame> game_;
};

/// Hosts the scene on loopback for a viewer, and starts it afresh whenever its file changes.
ExitCode play_scene(const ScenePlay& play, ViewerArguments arguments) {
    arguments.set("admin");
    arguments.set("local");
    return SceneHost(play).run(arguments);
}

/// Steps the scene offline to the picture's tick, and has a viewer take the picture from the log.
ExitCode photograph_scene(const ScenePlay& play, ViewerArguments arguments) {
    const content::LoadedScene loaded = load_with_seat(play.scene, play.seat);
    const sim::Tick tick = arguments.settings().tick.value_or(loaded.scene.settings.tick_rate);
    {
        server::catch_stop_signals();
        const sim::Tick last = tick + arguments.settings().ticks_of_frames();
        Progress progress("Stepping", static_cast<double>(last));
        // Velocities are worked out from the tick that follows.
        server::run_game(loaded, {.ticks = last + 1, .log = play.log, .looks = loaded.looks}, print_report,
                         [&progress](const sim::World& world) {
                             progress.update(static_cast<double>(world.tick()));
                             return !server::stop_requested();
                         });
    }
    if (server::stop_requested()) throw std::runtime_error("stopped before the picture was taken");
    arguments.set("log=" + play.log.string());
    arguments.set("tick=" + std::to_string(tick));
    if (!play.seat.empty() && arguments.settings().follow.empty()) arguments.set("follow=" + play.seat);
    return ViewerProcess(arguments).run_until_closed();
}

void protect_input(const std::string& input, const std::string& output) {
    if (!input.empty() && !output.empty() && server::is_same_file(input, output)) {
        throw content::file_error(output, "is given twice, and would be overwritten");
    }
}

/// Before the slow work that leads to the picture.
void check_output(const std::string& input, const std::filesystem::path& output) {
    protect_input(input, output);
    std::error_code ignored;
    if (is_directory(output, ignored)) throw content::file_error(output, "is a folder");
    if (output.has_parent_path() && !is_directory(output.parent_path(), ignored)) {
        throw content::file_error(output, "cannot be written: there is no such folder");
    }
}

void refuse_if(bool given, const char* why) {
    if (given) throw InputError(why);
}

void check_outputs(const std::string& input, const viewer::ViewSettings& settings) {
    refuse_if(settings.frames && settings.screenshot.empty(), "--frames needs --screenshot, which names the pictures");
    refuse_if(settings.every != 1 && !settings.frames, "--every needs --frames");
    refuse_if(!settings.sound.empty() && settings.ticks_of_frames() == 0,
              "--sound needs --frames, of 2 or more: it lasts from the first picture to the last");
    check_output(input, settings.screenshot);
    check_output(input, settings.sound);
}

class PlayCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("URL|SCENE", play_.scene, "A server's HTTP address, or a scene to host on loopback").required();
        options.flag("--spectate", play_.spectate, "Watch, and take no seat");
        options.text("--session NAME", address_.session, "With a URL: the session to join");
        options.text("--admin-token-file FILE", admin_token_file_, "With a URL: for admin rights, or without --open");
        options.text("--seat NAME", play_.seat, "With a scene: what to control, in place of its first seat");
        options.integer("--bots N", play_.bots, 0, 256, "With a scene: bots for up to this many other seats");
        options.text("--record LOG", record_, "With a scene: keep the log, since its last reload");
        arguments_.declare(options);
        options.paragraph("A scene or its script reloads when it is saved, and you are its admin. F1 shows the keys.");
        options.example("crumple play derby --bots 15", "Drive in a derby");
        options.example("crumple play http://127.0.0.1:8080", "Join a server that was started with --open");
        options.example("crumple play my.toml --screenshot my.png --tick 120 --follow car --camera orbit:40,15,7",
                        "A picture of the car after two seconds");
    }

    ExitCode run() override {
        const viewer::ViewSettings& settings = arguments_.settings();
        refuse_if(settings.tick && settings.screenshot.empty(), "--tick needs --screenshot, since play is live");
        refuse_if(!settings.find.empty(), "--find is for `crumple replay view`");
        check_outputs(play_.scene, settings);
        ViewerProcess::require_installed();
        arguments_.set("title=" + play_.scene);
        const bool is_url = play_.scene.find(':') != std::string::npos && !play_.scene.ends_with(".toml") &&
                            !content::file_exists(play_.scene);
        return is_url ? join_server() : host_scene();
    }

private:
    ExitCode host_scene() {
        const std::string& screenshot = arguments_.settings().screenshot;
        refuse_if(!admin_token_file_.empty(), "--admin-token-file is for a URL, not a scene");
        refuse_if(play_.bots > 0 && !screenshot.empty(),
                  "a scene's --screenshot is stepped offline, without --bots; record a game and view its log");
        protect_input(play_.scene, record_);
        protect_input(screenshot, record_);
        protect_input(arguments_.settings().sound, record_);
        std::optional<TemporaryFolder> folder;
        play_.log = record_.empty() ? folder.emplace().path() / "play.crlog" : std::filesystem::path(record_);
        return screenshot.empty() ? play_scene(play_, arguments_) : photograph_scene(play_, arguments_);
    }

    ExitCode join_server() {
        refuse_if(!play_.seat.empty() || play_.bots > 0 || !record_.empty(),
                  "--seat, --bots and --record are for a scene, not a URL");
        address_.url = play_.scene;
        arguments_.set("cache=" + content::user_cache_folder().string());
        if (!admin_token_file_.empty()) {
            address_.admin_token = server::read_admin_token(admin_token_file_);
            arguments_.set("admin");
        }
        // A picture should take no one's seat.
        const bool watches = play_.spectate || !arguments_.settings().screenshot.empty();
        // Fetched first, so that a wrong address opens no window.
        std::optional first = fetch_token(address_, watches ? protocol::Role::kSpectator : protocol::Role::kPlayer);
        ViewerProcess viewer(arguments_);
        return viewer.run_until_closed([&](const viewer::Message& message) {
            if (first) {
                send_token(*std::exchange(first, std::nullopt), viewer.channel());
            } else {
                relay_request(message, address_, viewer.channel());
            }
        });
    }

    ScenePlay play_;
    SessionAddress address_;
    std::string admin_token_file_;
    std::string record_;
    ViewerArguments arguments_;
};

class ViewCommand final : public Command {
public:
    void declare(Options& options) override {
        options.text("LOG", log_, "A *.crlog file").required();
        arguments_.declare(options);
        options.paragraph("It plays what was recorded, without simulating, so it plays logs of any revision.");
        options.example("crumple replay view match.crlog --follow car01", "Watch a match from behind a car");
        options.example("crumple replay view match.crlog --tick 300 --screenshot crash.png", "A picture of tick 300");
    }

    ExitCode run() override {
        check_outputs(log_, arguments_.settings());
        arguments_.set("log=" + log_);
        arguments_.set("title=" + log_);
        return ViewerProcess(arguments_).run_until_closed();
    }

private:
    std::string log_;
    ViewerArguments arguments_;
};

}  // namespace

std::unique_ptr<Command> make_play_command() { return std::make_unique<PlayCommand>(); }
std::unique_ptr<Command> make_view_command() { return std::make_unique<ViewCommand>(); }

}  // namespace crumple::cli
