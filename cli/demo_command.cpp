#include "cli/demo_command.h"

#include <fmt/format.h>

#include "cli/fleet.h"
#include "cli/local_game.h"
#include "cli/stop_signal.h"
#include "cli/temporary_folder.h"
#include "cli/viewer_process.h"
#include "cli/viewer_requests.h"
#include "content/scene/load_scene.h"
#include "content/text/text.h"
#include "server/replay/verify.h"

namespace crumple::cli {
namespace {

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
        options.flag("--headless", headless_, "Show no window");
        options
            .number("--seconds N", seconds_, 1, 86'400,
                    "How long it lasts (default 15, or in a window until that closes)")
            .default_text.clear();
        options.text("--record LOG", record_, "Keep the session's log in this file");
        options.json(json_);
        options.paragraph(
            "It hosts the derby on loopback, fills the seats with bots that join over UDP, and then verifies the log.\n"
            "With a display, one seat is yours.");
        options.example("crumple demo --headless --seconds 15 --record derby.crlog", "Play a derby and keep its log");
    }

    ExitCode run() override {
        catch_stop_signals();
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
        const content::LoadedScene derby = content::load_scene("derby");
        if (!headless_ && has_display() && ViewerProcess::is_installed()) {
            if (std::optional<DemoOutcome> outcome = play_in_window(derby, log)) return *outcome;
        }
        if (!headless_) {
            print_note(ViewerProcess::is_installed() ? "There is no display for the viewer, so the demo runs headless."
                                                     : "This build has no viewer, so the demo runs headless.");
        }
        LocalGame game(derby, log);
        const double seconds = seconds_ > 0 ? seconds_ : kHeadlessSeconds;
        print_note(fmt::format("{} bots play the derby on udp://{} for {} s; metrics are at {}/metrics", game.seats(),
                               to_string(game.server().udp_address()), seconds, game.address().url));
        const client::FleetReport fleet = run_fleet(game.player_tokens(game.seats()), {.predict = false}, seconds);
        return {{game.seats(), fleet, game.end().session}};
    }

    /// Nothing, if the viewer gets no window.
    std::optional<DemoOutcome> play_in_window(const content::LoadedScene& derby,
                                              const std::filesystem::path& log) const {
        ViewerArguments arguments;
        arguments.set("title=derby");
        arguments.set("admin");
        LocalGame game(derby, log);
        ViewerProcess viewer(arguments);
        std::optional<protocol::Time> start;
        const ExitCode code = viewer.attend(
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

    bool headless_ = false;
    /// 0 if it is not given.
    double seconds_ = 0;
    std::string record_;
    bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_demo_command() { return std::make_unique<DemoCommand>(); }

}  // namespace crumple::cli
