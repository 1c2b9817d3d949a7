#include "cli/demo_command.h"

#include <fmt/format.h>

#include "cli/fleet.h"
#include "cli/stop_signal.h"
#include "content/scene/load_scene.h"
#include "content/text/text.h"
#include "server/replay/verify.h"
#include "server/runtime/server.h"

namespace crumple::cli {
namespace {

constexpr protocol::Address kLoopback{.octets = {127, 0, 0, 1}};
constexpr const char* kSession = "default";

/// Holds the log of a demo that is not being recorded.
class TemporaryFolder {
public:
    TemporaryFolder()
        : path_(std::filesystem::temp_directory_path() / fmt::format("crumple-demo-{:016x}", protocol::random_id())) {
        create_directory(path_);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

struct DemoOutcome {
    int bots = 0;
    client::FleetReport fleet;
    server::SessionStatus session;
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
                    mean_ms(totals.replication_seconds, times), 1000 * times.longest, totals.overruns));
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
        options.number("--seconds N", seconds_, 1, 86'400, "How long the bots play");
        options.text("--record LOG", record_, "Keep the session's log in this file");
        options.json(json_);
        options.paragraph(
            "It hosts the derby on loopback, fills every seat with a bot that joins over UDP, and then verifies the "
            "log.");
        options.example("crumple demo --headless --seconds 15 --record derby.crlog", "Play a derby and keep its log");
    }

    ExitCode run() override {
        if (!headless_) {
            print_note("This build has no viewer, so the demo runs headless.");
        }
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
        server::Server server(
            {.udp = kLoopback, .http = kLoopback, .journal = [](server::Severity severity, const std::string& line) {
                 if (severity != server::Severity::kInfo) {
                     print_warning(line);
                 }
             }});
        const server::SessionStatus started = server.start_session(kSession, content::load_scene("derby"), log);
        server.open();
        print_note(fmt::format("{} bots play the derby on udp://{} for {} s; metrics are at http://{}/metrics",
                               started.seats, to_string(server.udp_address()), seconds_,
                               to_string(server.http_address())));
        std::vector<protocol::Bytes> tokens(started.seats);
        std::ranges::generate(tokens, [&] { return server.issue_token({kSession}); });
        const client::FleetReport fleet = run_fleet(tokens, {.predict = false}, seconds_);
        const std::vector<server::SessionStatus> sessions = server.shut_down();
        if (sessions.empty()) {
            throw std::runtime_error("the demo's session failed");
        }
        return {static_cast<int>(tokens.size()), fleet, sessions.front()};
    }

    bool headless_ = false;
    double seconds_ = 15;
    std::string record_;
    bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_demo_command() { return std::make_unique<DemoCommand>(); }

}  // namespace crumple::cli
