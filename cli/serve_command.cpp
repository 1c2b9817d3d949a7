#include "cli/serve_command.h"

#include <thread>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "cli/printing.h"
#include "cli/stop_signal.h"
#include "content/scene/load_scene.h"
#include "content/text/text.h"
#include "crumple/error.h"
#include "server/runtime/secrets.h"
#include "server/runtime/server.h"

namespace crumple::cli {
namespace {

void print_journal_line(server::Severity severity, const std::string& line) {
    constexpr std::array kNames = {"info", "warning", "error"};
    print_note(fmt::format("{:%Y-%m-%dT%H:%M:%SZ} {}: {}", fmt::gmtime(std::time(nullptr)),
                           kNames[static_cast<std::size_t>(severity)], line));
}

protocol::Address address_for(std::string_view option, const std::string& text) {
    try {
        return server::resolve_address(text);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", option, error.what()));
    }
}

class ServeCommand : public Command {
public:
    void declare(Options& options) override {
        server::SessionSettings& sessions = settings_.sessions.settings;
        options.text("SCENE", scene_, "A scene file or a built-in scene, to host as the session \"default\"");
        options.text("--listen HOST:PORT", listen_, "The UDP address for players; port 0 picks a free one");
        options.text("--http HOST:PORT", http_, "The address for tokens, administration, probes and metrics");
        options.text("--public-address HOST:PORT", public_address_,
                     "The UDP address that tokens name, if it is not --listen");
        options.text("--data DIR", data_, "The folder for session logs");
        options.text("--scenes DIR", scenes_, "A folder of NAME.toml scenes that new sessions may name");
        options.flag("--open", settings_.api.open, "Let anyone ask for a player's or spectator's token");
        options.text("--admin-token-file FILE", admin_token_file_,
                     "The bearer token for /v1 (default DIR/admin-token, made if missing)");
        options.text("--key-file FILE", key_file_,
                     "The 32-byte key shared with an outside token issuer (default: random)");
        options.integer("--token-lifetime SECONDS", settings_.token_lifetime_seconds, 5, 3600,
                        "How long a token lasts; an outside issuer must match it");
        options.integer("--protocol-id N", settings_.protocol_id, 0, INT64_MAX,
                        "The netcode protocol id; an outside issuer must match it");
        options.integer("--seat-hold SECONDS", seat_hold_seconds_, 0, 86'400,
                        "How long an absent player's seat waits for them");
        options.number("--client-kbps N", sessions.client_kbps, 40, 300,
                       "The most that each client is sent on average");
        options.number("--interest-radius METRES", sessions.interest_radius, 30, 1e6,
                       "Further from a client than this, a moving body is sent only every two seconds");
        options.integer("--max-sessions N", settings_.api.max_sessions, 1, 1024, "Further sessions get 503");
        options.execution(sessions.execution);
        options.paragraph("It prints its addresses once it is ready. SIGTERM or Ctrl-C closes every log and exits.");
        options.example("crumple serve derby --open", "Host the derby for this machine");
        options.example(
            "crumple serve arena.toml --open --listen 0.0.0.0:7777 --http 0.0.0.0:8080 --public-address "
            "192.0.2.10:7777",
            "Host a scene of your own for a network");
    }

    ExitCode run() override {
        read_addresses();
        std::optional<content::LoadedScene> loaded;
        if (!scene_.empty()) {
            loaded = content::load_scene(scene_);
            std::ranges::for_each(loaded->warnings, print_warning);
        }
        read_files();
        catch_stop_signals();
        server::Server server(settings_);
        if (loaded) {
            server.start_session("default", *loaded);
            loaded.reset();
        }
        server.open();
        print_result(fmt::format("listening on udp://{} and http://{}", to_string(server.udp_address()),
                                 to_string(server.http_address())));
        while (!stop_requested()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        ExitCode code = ExitCode::kSuccess;
        for (const server::SessionStatus& session : server.shut_down()) {
            if (!session.log.error.empty()) {
                print_error(fmt::format("the log of session {} is incomplete: {}", session.name, session.log.error));
                code = ExitCode::kCheckFailed;
            }
        }
        return code;
    }

private:
    void read_addresses() {
        settings_.udp = address_for("--listen", listen_);
        settings_.http = address_for("--http", http_);
        if (!public_address_.empty()) {
            settings_.public_addresses = {address_for("--public-address", public_address_)};
        }
        settings_.sessions.settings.seat_hold = std::chrono::seconds(seat_hold_seconds_);
        settings_.journal = print_journal_line;
    }

    void read_files() {
        std::error_code error;
        if (!scenes_.empty() && !std::filesystem::is_directory(scenes_, error)) {
            throw InputError("--scenes: " + content::in_quotes(scenes_) + " is not a folder");
        }
        settings_.sessions.scene_folder = scenes_;
        if (!key_file_.empty()) {
            settings_.key = server::read_key(key_file_);
        }
        if (!admin_token_file_.empty()) {
            settings_.api.admin_token = server::read_admin_token(admin_token_file_);
        }
        if (std::filesystem::create_directories(data_, error); error) {
            throw InputError(
                fmt::format("--data: cannot make the folder {}: {}", content::in_quotes(data_), error.message()));
        }
        settings_.sessions.data_folder = data_;
        settings_.resume_secret = server::read_or_create_key(settings_.sessions.data_folder / "resume-secret");
        if (admin_token_file_.empty()) {
            const std::filesystem::path file = settings_.sessions.data_folder / "admin-token";
            settings_.api.admin_token = server::read_or_create_admin_token(file);
            print_journal_line(server::Severity::kInfo, "the admin token is in " + content::printable(file.string()));
        }
    }

    std::string scene_;
    std::string listen_ = "127.0.0.1:7777";
    std::string http_ = "127.0.0.1:8080";
    std::string public_address_;
    std::string data_ = "crumple-data";
    std::string scenes_;
    std::string admin_token_file_;
    std::string key_file_;
    server::ServerSettings settings_;
    std::int64_t seat_hold_seconds_ = settings_.sessions.settings.seat_hold / std::chrono::seconds(1);
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace crumple::cli
