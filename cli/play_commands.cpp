#include "cli/play_commands.h"

#include <utility>

#include "cli/scene_player.h"
#include "cli/temporary_folder.h"
#include "cli/viewer_requests.h"
#include "content/text/files.h"
#include "server/replay/log_file.h"
#include "server/replay/output_file.h"
#include "server/runtime/secrets.h"

namespace crumple::cli {
namespace {

void protect_input(const std::string& input, const std::string& output) {
    if (!input.empty() && !output.empty() && server::is_same_file(input, output)) {
        throw server::file_error(output, "is given twice, and would be overwritten");
    }
}

/// Before the slow work that leads to the picture.
void check_screenshot(const std::string& input, const std::filesystem::path& picture) {
    protect_input(input, picture);
    std::error_code ignored;
    if (is_directory(picture, ignored)) throw server::file_error(picture, "is a folder");
    if (picture.has_parent_path() && !is_directory(picture.parent_path(), ignored)) {
        throw server::file_error(picture, "cannot be written: there is no such folder");
    }
}

/// Where the XDG standard puts it. Empty for a user with no home.
std::string asset_cache_folder() {
    for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "/crumple"}, {"HOME", "/.cache/crumple"}}) {
        if (const char* folder = std::getenv(variable); folder != nullptr && *folder == '/')
            return folder + std::string(below);
    }
    return {};
}

void refuse_if(bool given, const char* why) {
    if (given) throw InputError(why);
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
        options.paragraph("A scene reloads when its file changes, and you are its admin. F1 shows the keys.");
        options.example("crumple play derby --bots 15", "Drive in a derby");
        options.example("crumple play http://127.0.0.1:8080", "Join a server that was started with --open");
        options.example("crumple play my.toml --screenshot my.png --tick 120 --follow car --camera orbit:40,15,7",
                        "A picture of the car after two seconds");
    }

    ExitCode run() override {
        const viewer::ViewSettings& settings = arguments_.settings();
        refuse_if(settings.tick && settings.screenshot.empty(), "--tick needs --screenshot, since play is live");
        check_screenshot(play_.scene, settings.screenshot);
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
        std::optional<TemporaryFolder> folder;
        play_.log = record_.empty() ? folder.emplace().path() / "play.crlog" : std::filesystem::path(record_);
        return screenshot.empty() ? play_scene(play_, arguments_) : photograph_scene(play_, arguments_);
    }

    ExitCode join_server() {
        refuse_if(!play_.seat.empty() || play_.bots > 0 || !record_.empty(),
                  "--seat, --bots and --record are for a scene, not a URL");
        address_.url = play_.scene;
        arguments_.set("cache=" + asset_cache_folder());
        if (!admin_token_file_.empty()) {
            address_.admin_token = server::read_admin_token(admin_token_file_);
            arguments_.set("admin");
        }
        // A picture should take no one's seat.
        const bool watches = play_.spectate || !arguments_.settings().screenshot.empty();
        // Fetched first, so that a wrong address opens no window.
        std::optional first = fetch_token(address_, watches ? protocol::Role::kSpectator : protocol::Role::kPlayer);
        ViewerProcess viewer(arguments_);
        return viewer.attend([&](const viewer::Message& message) {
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
        check_screenshot(log_, arguments_.settings().screenshot);
        arguments_.set("log=" + log_);
        arguments_.set("title=" + log_);
        return ViewerProcess(arguments_).attend();
    }

private:
    std::string log_;
    ViewerArguments arguments_;
};

}  // namespace

std::unique_ptr<Command> make_play_command() { return std::make_unique<PlayCommand>(); }
std::unique_ptr<Command> make_view_command() { return std::make_unique<ViewCommand>(); }

}  // namespace crumple::cli
