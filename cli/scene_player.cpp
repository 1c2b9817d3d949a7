#include "cli/scene_player.h"

#include "cli/local_game.h"
#include "cli/printing.h"
#include "cli/stop_signal.h"
#include "cli/viewer_requests.h"
#include "content/scene/load_scene.h"
#include "content/text/text.h"
#include "server/replay/offline.h"

namespace crumple::cli {
namespace {

using MessageKind = viewer::Message::Kind;

/// Tells when a file has changed and then stayed as it is for a moment, as an editor may write it in several goes.
class FileWatch {
public:
    explicit FileWatch(std::filesystem::path file) : file_(std::move(file)), known_(state()), latest_(known_) {}

    bool has_changed() {
        constexpr auto kPeriod = std::chrono::milliseconds(150);
        const auto now = std::chrono::steady_clock::now();
        if (now < next_look_) return false;
        next_look_ = now + kPeriod;
        const State before = std::exchange(latest_, state());
        return before == latest_ && std::exchange(known_, latest_) != latest_;
    }

private:
    using State = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

    State state() const {
        std::error_code missing;
        return {last_write_time(file_, missing), file_size(file_, missing)};
    }

    std::filesystem::path file_;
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
        : play_(play), watch_(play.scene), scene_(load_with_seat(play.scene, play.seat)) {}

    ExitCode run(const ViewerArguments& arguments) {
        ViewerProcess viewer(arguments);
        const ExitCode code = viewer.attend([&](const viewer::Message& message) { handle(message, viewer.channel()); },
                                            [&] {
                                                if (game_ && watch_.has_changed()) reload(play_.seat, viewer.channel());
                                                return true;
                                            });
        if (game_) game_->end();
        return code;
    }

private:
    bool spectates() const { return play_.spectate || game_->seats() == 0; }

    void handle(viewer::Message message, viewer::Channel& channel) {
        // The scene starts once there is a window, so that its first commands are seen.
        if (!game_) game_.emplace(scene_, play_.log);
        if (message.kind == MessageKind::kReload) reload(message.text.empty() ? play_.seat : message.text, channel);
        if (message.kind == MessageKind::kJoined) {
            game_->start_bots(std::min(play_.bots, game_->seats() - (spectates() ? 0 : 1)));
        }
        if (message.kind == MessageKind::kJoin && spectates()) message.kind = MessageKind::kWatch;
        relay_request(message, game_->address(), channel);
    }

    /// A scene with a mistake leaves the old one running.
    void reload(const std::string& seat, viewer::Channel& channel) {
        try {
            scene_ = load_with_seat(play_.scene, seat);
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
    FileWatch watch_;
    content::LoadedScene scene_;
    std::optional<LocalGame> game_;
};

}  // namespace

ExitCode play_scene(const ScenePlay& play, ViewerArguments arguments) {
    arguments.set("admin");
    arguments.set("local");
    return SceneHost(play).run(arguments);
}

ExitCode photograph_scene(const ScenePlay& play, ViewerArguments arguments) {
    const content::LoadedScene loaded = load_with_seat(play.scene, play.seat);
    const sim::Tick tick = arguments.settings().tick.value_or(loaded.scene.settings.tick_rate);
    {
        catch_stop_signals();
        Progress progress("Stepping", static_cast<double>(tick));
        // Velocities are worked out from the tick that follows.
        server::run_scene(loaded.scene, {.ticks = tick + 1, .log = play.log, .looks = loaded.looks},
                          [&progress](const sim::World& world) {
                              progress.update(static_cast<double>(world.tick()));
                              return !stop_requested();
                          });
    }
    if (stop_requested()) throw std::runtime_error("stopped before the picture was taken");
    arguments.set("log=" + play.log.string());
    arguments.set("tick=" + std::to_string(tick));
    if (!play.seat.empty() && arguments.settings().follow.empty()) arguments.set("follow=" + play.seat);
    return ViewerProcess(arguments).attend();
}

}  // namespace crumple::cli
