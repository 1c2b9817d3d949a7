// A real host and real clients on a seeded fake network, as fast as they can run.
#pragma once

#include <atomic>
#include <cmath>
#include <list>

#include "client/bots/bot.h"
#include "client/connection/connection.h"
#include "protocol/replication/real_numbers.h"
#include "protocol/transport/fake_path.h"
#include "server/sessions/host.h"
#include "server/sessions/token_issuer.h"
#include "sim/math/hash.h"

namespace crumple::testing {

class FakeGame {
public:
    static constexpr protocol::Address kServer{.octets = {192, 0, 2, 1}, .port = 7777};
    /// Fine enough that the path's delay, not the step, decides when a datagram arrives.
    static constexpr protocol::Duration kStep = std::chrono::microseconds(4'167);
    static constexpr int kStepsPerFrame = 4;
    static inline const ClientOptions bot_options{.simulate_cloth = false, .predict = false};

    struct Player {
        Player(FakeGame& game, protocol::ByteView token, const protocol::PathConditions& path, std::uint64_t seed,
               const ClientOptions& options)
            : address{.octets = {198, 51, 100, 1}, .port = ++game.last_port_},
              up(path, seed),
              down(path, ~seed),
              connection(
                  token, options,
                  [this, &game](const protocol::Address& to, protocol::ByteView bytes) {
                      game.carry(up, address, to, bytes);
                  },
                  game.now_),
              driver(std::in_place, static_cast<std::uint32_t>(seed)) {}

        void set_path(const protocol::PathConditions& path) {
            up.set_conditions(path);
            down.set_conditions(path);
        }

        protocol::Address address;
        protocol::FakePath up;
        protocol::FakePath down;
        client::Connection connection;
        /// Reset it to give input by hand.
        std::optional<client::Bot> driver;
    };

    FakeGame(const sim::Scene& scene, const std::filesystem::path& log, std::uint64_t seed = 1,
             const server::SessionSettings& settings = {}, const protocol::LookSet& looks = {})
        : seed_(seed) {
        start_server(scene, log, settings, {}, looks);
    }

    /// With the scene's own rules and prefabs.
    FakeGame(const content::LoadedScene& loaded, const std::filesystem::path& log, std::uint64_t seed = 1,
             const server::SessionSettings& settings = {})
        : seed_(seed) {
        start_host(netcode_.resume_secret, [](server::Severity, const std::string&) {}, {});
        const server::RecorderOptions options{.file = log, .wait_for_disk = true};
        const auto context = std::make_shared<server::SessionContext>("default", *options.disk, settings.memory_bytes);
        host_->add(std::make_unique<server::Session>(
            server::SessionStart{context,
                                 sim::World(loaded.scene, context->watchdog.watch_new_world(settings.execution)),
                                 server::plan_of(loaded), loaded.looks},
            options, settings));
    }

    /// With no server yet. A longer step makes a long run cheaper.
    FakeGame(std::uint64_t seed, protocol::Duration step) : seed_(seed), step_(step) {}

    /// In place of any that is running, with a new key and no session.
    void start_host(const protocol::Key& resume_secret, server::Journal journal, server::HostHooks hooks) {
        netcode_.private_key = protocol::random_key();
        netcode_.started = unix_now();
        netcode_.resume_secret = resume_secret;
        host_.emplace(netcode_, std::bind_front(&FakeGame::send_down, this), std::move(journal), now_,
                      std::move(hooks));
    }
    void kill_host() { host_.reset(); }
    bool has_host() const { return host_.has_value(); }

    /// In place of any that is running, as if that had been killed. It has a new key, and the same resume secret.
    void start_server(const sim::Scene& scene, const std::filesystem::path& log,
                      const server::SessionSettings& settings, const protocol::Lineage& lineage = {},
                      const protocol::LookSet& looks = {}) {
        start_host(netcode_.resume_secret, [](server::Severity, const std::string&) {}, {});
        host_->add(std::make_unique<server::Session>(
            "default", scene, server::RecorderOptions{.file = log, .wait_for_disk = true}, settings, looks, lineage));
    }

    /// As when a phone leaves its Wi-Fi. What is on its way to the old address is lost.
    void change_address(Player& player) { player.address.port = ++last_port_; }

    Player& join(const protocol::PathConditions& path = {}, const protocol::Ticket& ticket = {"default"},
                 const ClientOptions& options = bot_options) {
        const protocol::Bytes token = server::issue_token(netcode_, ticket, unix_now());
        return players_.emplace_back(*this, token, path, sim::hash_of(seed_, last_port_), options);
    }

    /// Calls `each_frame` 60 times a second, or less with a longer step, once the clients have updated.
    void run(double seconds, const std::function<void()>& each_frame = [] {}) {
        for (auto frames = std::lround(seconds * 60 * (protocol::in_seconds(kStep) / protocol::in_seconds(step_)));
             frames > 0; --frames) {
            for (int i = 0; i < kStepsPerFrame; ++i) {
                step();
            }
            play_frames();
            each_frame();
        }
    }

    /// As if the server's process were paused.
    void stall_server(protocol::Duration time) { stalled_until_ = now_ + time; }

    server::Host& host() { return *host_; }
    server::Session& session() { return *host_->find("default"); }
    const sim::World& world() { return session().world(); }
    std::list<Player>& players() { return players_; }
    protocol::Time now() const { return now_; }
    std::size_t largest_datagram() const { return largest_datagram_; }

    /// Called after each of the server's ticks.
    std::function<void()> on_tick = [] {};
    /// Called each time that the clock has moved, once the server has had its turn.
    std::function<void()> on_step = [] {};
    /// Must call play_frame for each player, which it may do on several threads.
    std::function<void()> play_frames = [this] {
        std::ranges::for_each(players_, std::bind_front(&FakeGame::play_frame, this));
    };

    void play_frame(Player& player) const {
        client::Connection& connection = player.connection;
        while (const auto datagram = player.down.receive(now_)) {
            if (datagram->to == player.address) {
                connection.receive(datagram->from, datagram->bytes, now_);
            }
        }
        if (player.driver && connection.seat()) {
            connection.set_input(player.driver->play(protocol::in_seconds(now_.time_since_epoch()), *connection.seat(),
                                                     connection.view(), connection.own_data()));
        }
        connection.update(now_);
    }

private:
    protocol::UnixSeconds unix_now() const { return 1'800'000'000 + now_.time_since_epoch() / std::chrono::seconds(1); }

    void carry(protocol::FakePath& path, const protocol::Address& from, const protocol::Address& to,
               protocol::ByteView bytes) {
        if (bytes.size() > largest_datagram_) largest_datagram_ = bytes.size();
        path.send({from, to, {bytes.begin(), bytes.end()}}, now_);
    }

    void send_down(const protocol::Address& to, protocol::ByteView bytes) {
        if (const auto player = std::ranges::find(players_, to, &Player::address); player != players_.end()) {
            carry(player->down, kServer, to, bytes);
        }
    }

    void step() {
        now_ += step_;
        if (now_ < stalled_until_) {
            return;
        }
        for (Player& player : players_) {
            while (const auto datagram = player.up.receive(now_)) {
                if (host_) host_->receive(datagram->from, datagram->bytes, now_);
            }
        }
        for (bool due = has_host(); due;) {
            due = host_->update(now_, unix_now()) <= now_;
            if (host_->find("default") != nullptr && std::exchange(last_tick_, world().tick()) != world().tick()) {
                on_tick();
            }
        }
        on_step();
    }

    std::uint64_t seed_;
    protocol::Duration step_ = kStep;
    protocol::Time now_;
    protocol::Time stalled_until_;
    std::uint16_t last_port_ = 0;
    sim::Tick last_tick_ = 0;
    std::atomic<std::size_t> largest_datagram_ = 0;
    protocol::NetcodeServerSettings netcode_{protocol::kDefaultProtocolId, protocol::random_key(), {kServer}};
    std::list<Player> players_;
    std::optional<server::Host> host_;
};

}  // namespace crumple::testing
