// Plays the town with bots on the fake network, with its rules, log and streams, and prints what that costs.
#include <algorithm>
#include <future>
#include <numeric>

#include <fmt/core.h>

#include "server/platform/options.h"
#include "server/platform/usable_cores.h"
#include "sim/dynamics/worker_pool.h"
#include "tests/benchmarks/meters.h"
#include "tests/content/support/scratch.h"
#include "tests/support/error_meter.h"

namespace crumple::testing {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kRate = 60;
/// A walker and a driver run all that a game's client does.
constexpr std::size_t kWholeClients = 2;

struct Plan {
    int seconds = 300;
    int players = 64;
    int predicting = 256;
    int threads = 1;
    int seed = 1;
    std::string log;
};

double mean_of(std::span<const float> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// A tick is late if it ends after the next is due. One that is late delays those after it, by 100 ms at most.
double late_share(std::span<const float> ticks) {
    constexpr double kPeriod = 1000.0 / kRate;
    double behind = 0;
    std::size_t late = 0;
    for (const float tick : ticks) {
        behind = std::clamp(behind + tick - kPeriod, 0.0, 100.0);
        late += behind > 0 ? 1 : 0;
    }
    return static_cast<double>(late) / static_cast<double>(ticks.size());
}

content::LoadedScene town_for(int players) {
    content::LoadedScene town = content::load_scene("town");
    town.rules.settings.push_back({"extra_seats", std::to_string(std::max(players - 64, 0))});
    town.rules.places.emplace_back();
    return town;
}

class TownRun {
public:
    explicit TownRun(const Plan& plan)
        : plan_(plan),
          game_(town_for(plan.players),
                plan.log.empty() ? scratch_.folder() / "town.crlog" : std::filesystem::path(plan.log),
                static_cast<std::uint64_t>(plan.seed), {.execution = {plan.threads}}),
          client_threads_(std::max(static_cast<int>(server::usable_cores()) - 1, 1)) {
        for (int index = 0; index < plan.players; ++index) {
            const bool is_whole = players_.size() < kWholeClients;
            players_.push_back(
                &game_.join({.delay = 50ms}, {"default"},
                            {.simulate_cloth = is_whole, .predict = is_whole || index < plan.predicting}));
            // So that the first two get the first two seats.
            if (is_whole) game_.run(0.5);
        }
        // Not on the server's thread, whose cache they would empty.
        game_.play_frames = [this] { std::async(std::launch::async, [this] { play_frames(); }).get(); };
        while (std::ranges::any_of(players_,
                                   [](auto* player) { return player->connection.status() < ClientStatus::kPlaying; }))
            game_.run(0.1);
    }

    void play() {
        ErrorMeter meter(game_);
        const std::function<void()> remember = game_.on_tick;
        game_.on_tick = [&] {
            ticks_.push_back(static_cast<float>(std::exchange(server_ms_, 0) + now() - mark_));
            remember();
            mark_ = now();
        };
        game_.on_step = [this] { server_ms_ += now() - mark_, mark_ = now(); };
        received_.resize(players_.size());
        client_frames_.clear();
        before_ = game_.session().status().totals;
        const double log_before = log_thread_ms();
        fmt::print("second  ms a tick  worst  awake  bodies  error in cm  buildings down\n");
        mark_ = now();
        game_.run(plan_.seconds, [&] {
            observe(meter);
            mark_ = now();
        });
        game_.on_tick = game_.on_step = [] {};
        report_server(log_thread_ms() - log_before);
        report_clients(meter);
    }

    /// The first fills the cache.
    void join_the_ruins() {
        const ClientOptions options{.simulate_cloth = false,
                                    .assets = {.cache_folder = (scratch_.folder() / "cache").string()}};
        for (const char* cache : {"empty", "full"}) {
            players_.push_back(&game_.join({.delay = 75ms}, {"default", protocol::Role::kSpectator}, options));
            const client::Connection& joiner = players_.back()->connection;
            while (joiner.status() < ClientStatus::kPlaying) game_.run(0.1);
            fmt::print("a join into the ruins at 150 ms, with the cache {}: {:.0f} ms, {} kB\n", cache,
                       joiner.statistics().join_ms, joiner.statistics().bytes_to_join / 1000);
        }
    }

    void stop_server() {
        const std::size_t with_server = bytes_in_use();
        game_.kill_host();
        fmt::print("the server's memory at the end: {} MB\n", (with_server - bytes_in_use()) / 1'000'000);
    }

private:
    /// In milliseconds. With one thread it is processor time, so that other programs do not count.
    double now() const {
        return plan_.threads == 1 ? thread_milliseconds()
                                  : 1000 * protocol::in_seconds(protocol::steady_now().time_since_epoch());
    }

    double log_thread_ms() {
        double spent = 0;
        game_.session().context()->disk_queue->post([&spent] { spent = thread_milliseconds(); });
        game_.session().context()->disk_queue->wait();
        return spent;
    }

    void play_frames() {
        const std::size_t first = client_frames_.size();
        client_frames_.resize(first + std::min(players_.size(), kWholeClients));
        client_threads_.for_ranges(players_.size(), 1, [&](std::size_t begin, std::size_t end, int) {
            for (std::size_t index = begin; index < end; ++index) {
                const double spent = milliseconds([&] {
                    game_.play_frame(*players_[index]);
                    if (index < kWholeClients) look_through(players_[index]->connection);
                });
                if (index < kWholeClients) client_frames_[first + index] = static_cast<float>(spent);
            }
        });
    }

    static void look_through(const client::Connection& connection) {
        const View& view = connection.view();
        const auto own =
            std::ranges::find_if(view.bodies(), [&](const Body& body) { return body.entity == connection.seat(); });
        if (own == view.bodies().end()) return;
        view.effects().set_viewpoint(Viewpoint{own->position});
        view.effects().latest();
        view.drawables();
    }

    void observe(ErrorMeter& meter) {
        for (std::size_t index = 0; index < players_.size(); ++index) {
            received_[index].push_back(players_[index]->connection.statistics().bytes_received);
            // An odd number apart, so that each is measured on frame ticks and between them.
            if ((frame_ + index) % 61 == 0) meter.measure(players_[index]->connection);
        }
        meter.resting.clear();
        const sim::WorldStatistics world = game_.world().statistics();
        most_awake_ = std::max(most_awake_, world.awake_bodies);
        if (++frame_ % (10 * kRate) != 0) return;
        const std::span<const float> last = std::span(ticks_).last(std::min(ticks_.size(), 10 * kRate));
        const auto errors = std::span(meter.moving).subspan(std::exchange(errors_shown_, meter.moving.size()));
        fmt::print("{:6}  {:9.2f}  {:5.1f}  {:5}  {:6}  {:11.1f}  {}\n", frame_ / kRate, mean_of(last),
                   std::ranges::max(last), std::exchange(most_awake_, 0), world.bodies,
                   100 * percentile({errors.begin(), errors.end()}, 0.99),
                   players_.front()->connection.view().data("score/buildings"));
        std::fflush(stdout);
    }

    void report_server(double log_ms) {
        const server::SessionStatus status = game_.session().status();
        const auto count = static_cast<double>(ticks_.size());
        fmt::print("{} players for {} s at 100 ms: {} breaks, {} dents, {} mismatches, {} script errors\n",
                   plan_.players, plan_.seconds, status.totals.breaks, status.totals.dents,
                   status.totals.structure_mismatches, status.totals.script_errors);
        fmt::print(
            "ms a tick with {} threads: {:.2f} mean, and {:.2f} on the log's thread; {:.1f} at the 99th percentile; "
            "{:.2f}% late\n",
            plan_.threads, mean_of(ticks_), log_ms / count, percentile(ticks_, 0.99), 100 * late_share(ticks_));
        for (std::size_t stage = 0; stage < sim::kTickStageNames.size(); ++stage) {
            fmt::print("{} {:.2f}{}", sim::kTickStageNames[stage],
                       1000 * (status.totals.stage_seconds[stage] - before_.stage_seconds[stage]) / count,
                       stage + 1 < sim::kTickStageNames.size() ? ", " : "\n");
        }
        fmt::print("log: {:.1f} MB a minute\n",
                   static_cast<double>(status.log.bytes_written) / 1e6 * 60 / plan_.seconds);
    }

    void report_clients(const ErrorMeter& meter) const {
        double bytes = 0;
        for (const std::vector<std::uint64_t>& total : received_)
            bytes += static_cast<double>(total.back() - total.front());
        fmt::print("kbit/s for each client: {:.0f} mean, {:.0f} in the worst second\n",
                   bytes * 8 / 1000 / plan_.seconds / plan_.players, worst_kbps(received_, 1));
        fmt::print("error of moving bodies within 30 m: {:.2f} cm median, {:.2f} cm at the 99th percentile\n",
                   100 * percentile(meter.moving, 0.5), 100 * percentile(meter.moving, 0.99));
        fmt::print("ms for a client's frame: {:.2f} mean, {:.1f} at the 99th percentile\n", mean_of(client_frames_),
                   percentile(client_frames_, 0.99));
    }

    Plan plan_;
    content::Scratch scratch_;
    FakeGame game_;
    sim::WorkerPool client_threads_;
    std::vector<FakeGame::Player*> players_;
    server::SessionTotals before_;
    std::size_t frame_ = 0;
    std::size_t most_awake_ = 0;
    std::size_t errors_shown_ = 0;
    /// The server's time since its last tick, and when it was last counted.
    double server_ms_ = 0;
    double mark_ = 0;
    std::vector<float> ticks_;
    std::vector<float> client_frames_;
    std::vector<std::vector<std::uint64_t>> received_;
};

}  // namespace
}  // namespace crumple::testing

int main(int count, char** words) try {
    crumple::testing::Plan plan;
    crumple::server::Options options;
    options.integer("--seconds N", plan.seconds, 1, 3600, "Of play");
    options.integer("--players N", plan.players, 1, 256, "Past 64, the rules add seats");
    options.integer("--predicting N", plan.predicting, 0, 256,
                    "How many of them predict, which takes most of the run's time");
    options.integer("--threads N", plan.threads, 1, 64, "The most for the server");
    options.integer("--seed N", plan.seed, 0, 1'000'000, "Of the network and the bots");
    options.text("--log FILE", plan.log, "Keep the log");
    if (options.parse({words, static_cast<std::size_t>(count)}) == crumple::server::Options::Request::kHelp) {
        fmt::print("{}\n", options.help(words[0]));
        return 0;
    }
    crumple::testing::TownRun run(plan);
    run.play();
    run.join_the_ruins();
    run.stop_server();
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
