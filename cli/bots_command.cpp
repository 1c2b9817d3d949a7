#include "cli/bots_command.h"

#include <algorithm>

#include "cli/fleet.h"
#include "cli/token_fetcher.h"
#include "server/runtime/secrets.h"

namespace crumple::cli {
namespace {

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

}  // namespace

std::unique_ptr<Command> make_bots_command() { return std::make_unique<BotsCommand>(); }

}  // namespace crumple::cli
