// `serve`, `bots` and `demo`.
#include <algorithm>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/local_game.h"
#include "cli/printing.h"
#include "cli/session_requests.h"
#include "cli/viewer_process.h"
#include "client/bots/bot_fleet.h"
#include "content/scene/load_scene.h"
#include "content/text/text.h"
#include "server/platform/secrets.h"
#include "server/platform/stop_signal.h"
#include "server/replay/verify.h"
#include "server/runtime/serve.h"

namespace crumple::cli {
namespace {

/// Runs the bots with a progress line, until their time is up or a signal asks to stop.
client::FleetReport run_fleet(std::span<const protocol::Bytes> tokens, const ClientOptions& options, double seconds) {
    server::catch_stop_signals();
    Progress progress("driving", seconds);
    return client::run_bots(tokens, options, seconds, [&progress](double elapsed) {
        progress.update(elapsed);
        return !server::stop_requested();
    });
}

/// Prints what went wrong, if anything did. Returns whether all `count` bots joined, stayed and agreed with the server.
bool check_fleet(const client::FleetReport& report, int count) {
    for (const auto& [reason, bots] : report.failures) {
        print_error(fmt::format("{} of {} bots: {}", bots, count, content::printable(reason)));
    }
    if (report.structure_mismatches > 0) {
        print_error("a bot's structure differed from the server's");
    }
    return report.failures.empty() && report.structure_mismatches == 0;
}

void print_fleet(const client::FleetReport& report, int count) {
    print_result(fmt::format("bots       {} of {} connected, {} structure mismatches", report.connected, count,
                             report.structure_mismatches));
    if (report.connected > 0) {
        print_result(
            fmt::format("join       at most {:.0f} ms and {}", report.max_join_ms, size_text(report.max_join_bytes)));
        print_result(fmt::format(
            "bandwidth  {:.1f} kbit/s down for each client ({:.1f} at most) and {:.1f} up, with the join and headers",
            report.mean_down_kbps, report.max_down_kbps, report.mean_up_kbps));
    }
}

/// Adds fields to an open object.
void write_fleet(JsonWriter& json, const client::FleetReport& report) {
    json.field("connected", report.connected);
    json.key("down_kbps")
        .begin_object()
        .field("mean", report.mean_down_kbps)
        .field("max", report.max_down_kbps)
        .end_object();
    json.key("up_kbps").begin_object().field("mean", report.mean_up_kbps).end_object();
    json.key("join_ms").begin_object().field("max", report.max_join_ms).end_object();
    json.key("join_bytes").begin_object().field("max", report.max_join_bytes).end_object();
    json.field("structure_mismatches", report.structure_mismatches).field("seat_changes", report.seat_changes);
    json.field("resumes", report.resumes);
}

class ServeCommand : public Command {
public:
    void declare(Options& options) override {
        config_.declare(options);
        options.example("crumple serve derby --open", "Host the derby for this machine");
        options.example(
            "crumple serve arena.toml --open --listen 0.0.0.0:7777 --http 0.0.0.0:8080 --public-address "
            "192.0.2.10:7777",
            "Host a scene of your own for a network");
    }

    ExitCode run() override {
        return server::serve_until_stopped(config_) ? ExitCode::kSuccess : ExitCode::kCheckFailed;
    }

private:
    server::ServeConfig config_;
};

class BotsCommand : public Command {
public:
    void declare(Options& options) override {
        options.text("URL", url_, "The server's HTTP address, which issues the tokens").required();
        options.text("--session NAME", session_, "The session to join");
        options.integer("--count N", count_, 1, 256, "How many bots; each takes a seat").required();
        options.number("--seconds N", seconds_, 0.1, 1e7, "How long they play, with joining").required();
        options.number("--latency MS", link_.added_latency_ms, 0, 10'000, "Added to each round trip");
        options.number("--jitter MS", link_.added_jitter_ms, 0, 10'000, "Up to this much more, at random");
        options.number("--loss PERCENT", link_.added_loss_percent, 0, 100, "Of datagrams, in each direction");
        options.flag("--predict", link_.predict, "Predict each bot's own seat, as a player's client does");
        options.text("--admin-token-file FILE", admin_token_file_, "For a server without --open");
        options.json(json_);
        options.paragraph("It exits with 1 unless every bot joins, stays, and keeps the same structure as the server.");
        options.example("crumple bots http://127.0.0.1:8080 --count 16 --seconds 30", "Fill the derby");
        options.example("crumple bots http://127.0.0.1:8080 --count 4 --seconds 30 --latency 150 --loss 5",
                        "Play over a poor link");
    }

    ExitCode run() override {
        const client::FleetReport report = play();
        if (json_) {
            JsonWriter json;
            write_fleet(json.begin_object(), report);
            print_json(json.end_object());
        } else {
            print_fleet(report, count_);
        }
        return check_fleet(report, count_) ? ExitCode::kSuccess : ExitCode::kCheckFailed;
    }

private:
    client::FleetReport play() const {
        const std::string admin_token = admin_token_file_.empty() ? "" : server::read_admin_token(admin_token_file_);
        std::vector<protocol::Bytes> tokens(count_);
        try {
            std::ranges::generate(tokens,
                                  [&] { return fetch_token({url_, session_, admin_token}, protocol::Role::kPlayer); });
        } catch (const ServerRefused& refusal) {
            return {.failures = {{refusal.what(), count_}}};
        }
        return run_fleet(tokens, link_, seconds_);
    }

    std::string url_;
    std::string session_ = "default";
    int count_ = 0;
    double seconds_ = 0;
    ClientOptions link_{.predict = false};
    std::string admin_token_file_;
    bool json_ = false;
};

constexpr double kHeadlessSeconds = 15;

bool has_display() {
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY"}, [](const char* name) {
        const char* value = std::getenv(name);
        return value != nullptr && *value != '\0';
    });
}

struct DemoOutcome : LocalGame::Ending {
    /// Why the log did not verify, if it did not.
    std::string log_problem;
    sim::Tick verified_ticks = 0;
    std::uint64_t hash = 0;
};

void verify_logs(DemoOutcome& outcome) {
    outcome.log_problem = outcome.session.log.error;
    for (const std::filesystem::path& file : outcome.session.log.files) {
        Progress progress("verifying", static_cast<double>(outcome.session.log.bytes_written));
        const server::Verification result =
            server::verify_log(file, {}, [&](std::uint64_t bytes) { progress.update(static_cast<double>(bytes)); });
        if (!result.ok()) {
            outcome.log_problem = content::printable(file.string()) + ": " + result.problem;
        }
        outcome.verified_ticks += result.ticks();
        outcome.hash = result.hash;
    }
}

double mean_ms(double seconds, const server::TickTimes& times) {
    return 1000 * seconds / static_cast<double>(std::max<std::uint64_t>(times.count, 1));
}

void print_outcome(const DemoOutcome& outcome, const std::string& kept_log) {
    const server::SessionTotals& totals = outcome.session.totals;
    const server::TickTimes& times = totals.tick_times;
    print_fleet(outcome.fleet, outcome.bots);
    print_result(fmt::format("damage     {} breaks and {} dents; {} bodies at the end", totals.breaks, totals.dents,
                             outcome.session.world.bodies));
    print_result(
        fmt::format("ticks      {} at {} Hz: {:.2f} ms on average ({:.2f} for the streams), {:.2f} at most, {} overran",
                    times.count, outcome.session.tick_rate, mean_ms(times.sum, times),
                    mean_ms(totals.replication_seconds(), times), 1000 * times.longest, totals.overruns));
    if (outcome.log_problem.empty()) {
        print_result(fmt::format("log        verified: {} ticks replay to hash {:016x}; {}{}", outcome.verified_ticks,
                                 outcome.hash, size_text(outcome.session.log.bytes_written),
                                 kept_log.empty() ? "" : " in " + content::printable(kept_log)));
    }
}

void print_outcome_as_json(const DemoOutcome& outcome) {
    const server::SessionTotals& totals = outcome.session.totals;
    JsonWriter json;
    write_fleet(json.begin_object(), outcome.fleet);
    json.field("breaks", totals.breaks).field("dents", totals.dents).field("ticks", outcome.session.tick);
    json.key("tick_ms").begin_object().field("mean", mean_ms(totals.tick_times.sum, totals.tick_times));
    json.field("max", 1000 * totals.tick_times.longest).end_object().field("overruns", totals.overruns);
    json.field("verified", outcome.log_problem.empty()).field("hash", fmt::format("{:016x}", outcome.hash));
    print_json(json.end_object());
}

class DemoCommand : public Command {
public:
    void declare(Options& options) override {
        options.text("--scene SCENE", scene_, "A built-in scene, such as town, or a file");
        options.flag("--headless", headless_, "Show no window");
        options
            .number("--seconds N", seconds_, 1, 86'400,
                    "How long it lasts (default 15, or in a window until that closes)")
            .default_text.clear();
        options.text("--record LOG", record_, "Keep the session's log in this file");
        options.json(json_);
        options.paragraph(
            "It hosts the scene on loopback, fills the seats with bots that join over UDP, and then verifies the log.\n"
            "With a display, one seat is yours.");
        options.example("crumple demo --headless --seconds 15 --record derby.crlog", "Play a derby and keep its log");
        options.example("crumple demo --scene town", "Demolish a town with 63 bots");
    }

    ExitCode run() override {
        server::catch_stop_signals();
        std::optional<TemporaryFolder> folder;
        DemoOutcome outcome =
            play(record_.empty() ? folder.emplace().path() / "demo.crlog" : std::filesystem::path(record_));
        verify_logs(outcome);
        if (json_) {
            print_outcome_as_json(outcome);
        } else {
            print_outcome(outcome, record_);
        }
        if (!outcome.log_problem.empty()) {
            print_error("the log does not verify: " + outcome.log_problem);
        }
        return check_fleet(outcome.fleet, outcome.bots) && outcome.log_problem.empty() ? ExitCode::kSuccess
                                                                                       : ExitCode::kCheckFailed;
    }

private:
    DemoOutcome play(const std::filesystem::path& log) const {
        const content::LoadedScene scene = content::load_scene(scene_);
        if (scene.scene.seats.empty()) throw InputError(content::in_quotes(scene_) + " has no seat for a bot to play");
        if (!headless_ && has_display() && ViewerProcess::is_installed()) {
            if (std::optional<DemoOutcome> outcome = play_in_window(scene, log)) return *outcome;
        }
        if (!headless_) {
            print_note(ViewerProcess::is_installed() ? "There is no display for the viewer, so the demo runs headless."
                                                     : "This build has no viewer, so the demo runs headless.");
        }
        LocalGame game(scene, log);
        const double seconds = seconds_ > 0 ? seconds_ : kHeadlessSeconds;
        print_note(fmt::format("{} bots play {} on udp://{} for {} s; metrics are at {}/metrics", game.seats(),
                               content::printable(scene_), to_string(game.server().udp_address()), seconds,
                               game.address().url));
        const client::FleetReport fleet = run_fleet(game.player_tokens(game.seats()), {.predict = false}, seconds);
        return {{game.seats(), fleet, game.end().session}};
    }

    /// Nothing, if the viewer gets no window.
    std::optional<DemoOutcome> play_in_window(const content::LoadedScene& scene,
                                              const std::filesystem::path& log) const {
        ViewerArguments arguments;
        arguments.set("title=" + content::printable(scene_));
        arguments.set("admin");
        LocalGame game(scene, log);
        ViewerProcess viewer(arguments);
        std::optional<protocol::Time> start;
        const ExitCode code = viewer.run_until_closed(
            [&](const viewer::Message& message) {
                if (message.kind == viewer::Message::Kind::kJoined && !start) {
                    game.start_bots(game.seats() - 1);
                    start = protocol::steady_now();
                }
                relay_request(message, game.address(), viewer.channel());
            },
            [&] {
                return seconds_ == 0 || !start || protocol::in_seconds(protocol::steady_now() - *start) < seconds_;
            });
        if (viewer.lacked_graphics()) return std::nullopt;
        if (code != ExitCode::kSuccess) throw std::runtime_error("the viewer failed");
        return DemoOutcome{game.end()};
    }

    std::string scene_ = "derby";
    bool headless_ = false;
    /// 0 if it is not given.
    double seconds_ = 0;
    std::string record_;
    bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

std::unique_ptr<Command> make_bots_command() { return std::make_unique<BotsCommand>(); }

std::unique_ptr<Command> make_demo_command() { return std::make_unique<DemoCommand>(); }

}  // namespace crumple::cli
