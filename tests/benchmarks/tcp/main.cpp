// Measures what TCP costs under loss. Bots play one derby against a real server, half over UDP and half over WebSocket,
// through the kernel's own TCP and a path that delays and loses packets. It needs root, and prints a Markdown table.
// Usage: tcp_benchmark [SECONDS [CONGESTION_CONTROL]]
#include <fstream>
#include <list>

#include <fmt/core.h>

#include "client/bots/bot.h"
#include "content/scene/load_scene.h"
#include "server/runtime/server.h"
#include "tests/benchmarks/tcp/lossy_path.h"
#include "tests/server/operating/socket_player.h"
#include "tests/support/error_meter.h"

namespace crumple::testing {
namespace {

using namespace std::chrono_literals;
using protocol::in_seconds;
using protocol::steady_now;
using protocol::Time;

constexpr std::array kLossPercents = {0, 1, 2, 5};
constexpr int kPlayersOfEachCase = 2;
constexpr auto kOneWay = 50ms;
/// A silence that a player would notice.
constexpr auto kStall = 150ms;
/// For the clients' clocks to settle.
constexpr auto kWarmUp = 10s;
/// Reliable data, as a large scene's assets are, in the largest messages that rules can send.
constexpr std::size_t kDownloadMessages = 16;
constexpr std::size_t kMessageBytes = 64 << 10;
constexpr const char* kSession = "default";

/// Where the server had each seat's body at each tick, as far as looking between its ticks catches them.
class Truth {
public:
    explicit Truth(server::Server& server)
        : watcher_(2ms, [this, &server] {
              server.manager().with_session(kSession, [this](server::Session& session) { note(session.world()); });
          }) {}

    double tick() const {
        const std::lock_guard lock(mutex_);
        return places_.empty() ? 0 : static_cast<double>(places_.rbegin()->first);
    }

    std::optional<std::array<double, 3>> position(std::uint32_t body, double tick) const {
        const std::lock_guard lock(mutex_);
        const auto before = places_.find(static_cast<sim::Tick>(tick));
        const auto after = places_.find(static_cast<sim::Tick>(tick) + 1);
        if (before == places_.end() || after == places_.end()) return std::nullopt;
        if (!before->second.contains(body) || !after->second.contains(body)) return std::nullopt;
        std::array<double, 3> place{};
        for (int axis = 0; axis < 3; ++axis) {
            place[axis] =
                std::lerp(before->second.at(body)[axis], after->second.at(body)[axis], tick - std::floor(tick));
        }
        return place;
    }

private:
    void note(const sim::World& world) {
        const std::lock_guard lock(mutex_);
        if (places_.contains(world.tick())) return;
        auto& places = places_[world.tick()];
        for (const auto& [id, record] : world.structure().bodies()) {
            const sim::BodyMotion motion = world.motion(id);
            if (!motion.asleep) places[static_cast<std::uint32_t>(id)] = protocol::real(motion.pose.position);
        }
        if (places_.size() > 600) places_.erase(places_.begin());
    }

    mutable std::mutex mutex_;
    std::map<sim::Tick, std::map<std::uint32_t, std::array<double, 3>>> places_;
    server::PeriodicTask watcher_;
};

struct Case {
    int loss_percent = 0;
    bool is_tcp = false;
    /// One for each frame of each player, and for the errors, of each other car.
    std::vector<float> silences_ms;
    std::vector<float> delays_ms;
    std::vector<float> errors_cm;
    int stalls = 0;
    double join_ms = 0;
    double download_seconds = 0;
};

struct Player {
    void receive(bool is_measured) {
        if (!client.receive()) return;
        group.stalls += is_measured && steady_now() - heard > kStall ? 1 : 0;
        heard = steady_now();
    }

    void play() {
        client::Connection& connection = client.connection;
        connection.update(steady_now());
        if (connection.status() == ClientStatus::kEnded) throw std::runtime_error(connection.end_reason());
        if (!client.is_playing() || !connection.seat()) return;
        connection.set_input(bot.play(in_seconds(steady_now().time_since_epoch()), *connection.seat(),
                                      connection.view(), connection.own_data()));
    }

    void measure(const Truth& truth, int tick_rate) {
        const client::Connection& connection = client.connection;
        group.silences_ms.push_back(static_cast<float>(1000 * in_seconds(steady_now() - heard)));
        group.delays_ms.push_back(static_cast<float>(1000 * (truth.tick() - connection.tick()) / tick_rate));
        for (const Body& body : connection.view().bodies()) {
            const Entity* entity = connection.view().find_entity(body.entity);
            if (!body.part.empty() || entity == nullptr || entity->kind != Entity::Kind::kVehicle) continue;
            if (const auto place = truth.position(body.id, connection.tick())) {
                group.errors_cm.push_back(static_cast<float>(100 * distance(body.position, *place)));
            }
        }
    }

    Player(Case& of, protocol::ByteView token, std::unique_ptr<Carrier> carrier, std::uint32_t seed)
        : group(of), client(token, std::move(carrier)), bot(seed) {}

    Case& group;
    SocketPlayer client;
    client::Bot bot;
    Time heard = steady_now();
    std::size_t downloaded = 0;
};

void print(const std::vector<Case>& cases, double seconds) {
    fmt::print(
        "| Loss | Over | Silences over 150 ms, a minute | Age of the newest datagram, p99 | Picture's delay, median "
        "and "
        "p99 | Cars' error, p95 and p99 | Join | 1 MiB |\n|---|---|---|---|---|---|---|---|\n");
    for (const Case& c : cases) {
        fmt::print("| {}% | {} | {:.0f} | {:.0f} ms | {:.0f}, {:.0f} ms | {:.1f}, {:.1f} cm | {:.1f} s | {:.1f} s |\n",
                   c.loss_percent, c.is_tcp ? "WebSocket" : "UDP", c.stalls * 60 / seconds / kPlayersOfEachCase,
                   percentile(c.silences_ms, 0.99), percentile(c.delays_ms, 0.5), percentile(c.delays_ms, 0.99),
                   percentile(c.errors_cm, 0.95), percentile(c.errors_cm, 0.99), c.join_ms / 1000, c.download_seconds);
    }
}

void measure_download(server::Server& server, std::list<Player>& players) {
    server.manager().with_session(kSession, [](server::Session& session) {
        Game game(session.match());
        for (const crumple::Player& player : game.players()) {
            for (std::size_t i = 0; i < kDownloadMessages; ++i) game.send(player.id, std::string(kMessageBytes, 'x'));
        }
    });
    const Time start = steady_now();
    for (std::size_t unfinished = players.size(); unfinished > 0; std::this_thread::sleep_for(16ms)) {
        for (Player& player : players) {
            player.receive(false);
            player.play();
            for (const protocol::Bytes& message : player.client.connection.take_game_messages()) {
                if (message.size() != kMessageBytes || ++player.downloaded != kDownloadMessages) continue;
                player.group.download_seconds += in_seconds(steady_now() - start) / kPlayersOfEachCase;
                --unfinished;
            }
        }
    }
}

void run(double seconds, const std::string& congestion_control) {
    const auto enter = [&](const std::vector<protocol::Address>& addresses) {
        const int device = enter_new_network(addresses);
        // Each namespace has its own.
        if (!(std::ofstream("/proc/sys/net/ipv4/tcp_congestion_control") << congestion_control << std::flush)) {
            throw std::runtime_error("this kernel does not allow the congestion control " + congestion_control);
        }
        return device;
    };
    const protocol::Address host{.octets = {192, 0, 2, 1}};
    const int server_device = enter({host});
    server::Server server({.udp = host, .http = host});
    const int tick_rate = server.start_session(kSession, content::load_scene("derby"), server::kNoLog).tick_rate;
    server.open();
    const Truth truth(server);

    std::vector<Case> cases;
    std::vector<protocol::Address> addresses;
    LossyPath::Losses losses{};
    for (const int percent : kLossPercents) {
        for (const bool is_tcp : {false, true}) {
            cases.push_back({percent, is_tcp});
            addresses.push_back({.octets = {192, 0, 2, static_cast<std::uint8_t>(1 + cases.size())}});
            losses[addresses.back().octets[3]] = percent / 100.0;
        }
    }
    const LossyPath path(server_device, enter(addresses), kOneWay, losses);

    // Opening a socket waits, so all are open before any client starts.
    std::vector<std::future<std::unique_ptr<Carrier>>> opening;
    opening.reserve(cases.size() * kPlayersOfEachCase);
    for (std::size_t i = 0; i < cases.size() * kPlayersOfEachCase; ++i) {
        opening.push_back(std::async(std::launch::async, [&, group = i % cases.size()]() -> std::unique_ptr<Carrier> {
            if (cases[group].is_tcp) return std::make_unique<WebSocket>(server.http_address(), addresses[group]);
            return std::make_unique<Carrier>(server.udp_address(), addresses[group]);
        }));
    }
    for (const auto& carrier : opening) carrier.wait();
    std::list<Player> players;
    for (std::uint32_t i = 0; i < opening.size(); ++i) {
        players.emplace_back(cases[i % cases.size()], server.issue_token({kSession}), opening[i].get(), i + 1);
    }

    const Time start = steady_now() + kWarmUp;
    for (Time frame = steady_now(); steady_now() < start + protocol::from_seconds(seconds);) {
        frame = std::max(frame + protocol::from_seconds(1.0 / 60), steady_now());
        for (Player& player : players) {
            player.receive(frame > start);
            player.play();
            if (frame > start) player.measure(truth, tick_rate);
        }
        std::this_thread::sleep_until(frame);
    }
    for (Player& player : players) {
        player.group.join_ms += player.client.connection.statistics().join_ms / kPlayersOfEachCase;
    }
    const double lost = server.manager().status_of(kSession).seconds_lost;
    measure_download(server, players);
    print(cases, seconds);
    fmt::print(
        "The server's clock lost {:.1f} s. On a machine that is too busy for that to be 0, the delays mean little.\n",
        lost);
}

}  // namespace
}  // namespace crumple::testing

int main(int argc, char** argv) {
    try {
        crumple::testing::run(argc > 1 ? std::stod(argv[1]) : 120, argc > 2 ? argv[2] : "reno");
    } catch (const std::exception& error) {
        fmt::print(stderr, "error: {}\n", error.what());
        return 1;
    }
}
