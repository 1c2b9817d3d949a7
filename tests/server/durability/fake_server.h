// The server's host, sessions, recovery and logs on a fake disk and a fake network, with real clients.
#pragma once

#include <gmock/gmock.h>

#include "server/platform/secrets.h"
#include "server/replay/verify.h"
#include "server/sessions/session_manager.h"
#include "tests/support/fake_disk.h"
#include "tests/support/fake_game.h"
#include "tests/support/scripted_world.h"

namespace crumple::testing {

/// Where a match stands: in which of its scenes, and at which tick of that.
struct MatchPlace {
    int scene = 0;
    sim::Tick tick = 0;

    auto operator<=>(const MatchPlace&) const = default;
    friend std::ostream& operator<<(std::ostream& out, const MatchPlace& place) {
        return out << "tick " << place.tick << " of scene " << place.scene;
    }
};

class FakeServer {
public:
    static constexpr int kTickRate = 20;
    static constexpr int kSeats = 4;
    static inline const std::filesystem::path folder = "/data";

    /// Four balls that are seats. Each number gives another scene.
    static std::shared_ptr<const content::LoadedScene> scene(int number) {
        static const content::LoadedScene first = load_text(R"(
            world.tick_rate = 20
            rules.name = "fake"
            body = [
              { name = "a", shape.sphere = 0.5, position = [0, 0.5, 0] },
              { name = "b", shape.sphere = 0.5, position = [3, 0.5, 0] },
              { name = "c", shape.sphere = 0.5, position = [6, 0.5, 0] },
              { name = "d", shape.sphere = 0.5, position = [9, 0.5, 0] },
              { name = "ground", motion = "static", shape.box = [400, 1, 400], position = [0, -0.5, 0] },
            ])");
        auto loaded = std::make_shared<content::LoadedScene>(first);
        loaded->scene.entities.back().name = "ground " + std::to_string(number);
        for (std::uint32_t seat = 0; seat < kSeats; ++seat) loaded->scene.seats.push_back(sim::EntityId{seat});
        return loaded;
    }

    explicit FakeServer(std::uint64_t seed = 1) : disk(folder, seed), game(seed, std::chrono::microseconds(12'500)) {
        settings.rule_book["fake"] = [this](RuleSettings&) { return std::make_unique<Forwarder>(*this); };
        game.on_step = [this] { work(); };
    }
    FakeServer(const FakeServer&) = delete;
    FakeServer& operator=(const FakeServer&) = delete;
    ~FakeServer() { kill(); }

    /// As `serve` does. Returns false if it would exit for a fault of the disk.
    bool start() {
        manager.emplace(
            capacity, 30, server::SessionFactory{settings, folder, {}, true, roll_bytes, &disk},
            [this](const std::function<void(server::Host&)>& job) { job(game.host()); }, journal_);
        const bool has_started = server::try_on_disk([&] {
            const protocol::Key secret = server::read_or_create_key(disk, folder / "resume-secret");
            const auto stored = manager->factory().find_stored();
            game.start_host(secret, journal_,
                            {std::bind_front(&FakeServer::offload, this), std::bind_front(&FakeServer::succeed, this)});
            for (const auto& context : stored) game.host().resume(context);
            manager->watch_disk();
        });
        if (!has_started) manager.reset();
        return has_started;
    }

    void kill() {
        disk.kill_after(0);
        jobs_.clear();
        game.kill_host();
        manager.reset();
        disk.revive();
    }

    /// As on SIGTERM. No session may be busy.
    void stop() {
        manager->shut_down();
        kill();
    }

    void add(const std::string& name) { game.host().add(manager->factory().create(name, *scene(0))); }

    /// Null unless the server runs, and the session is between ticks.
    server::Session* find(const std::string& name = "default") {
        return game.has_host() ? game.host().find(name) : nullptr;
    }

    static MatchPlace place_of(const server::Session& session) {
        const std::string& ground = session.world().structure().entities().at(sim::EntityId{kSeats}).def.name;
        return {std::stoi(ground.substr(ground.find(' '))), session.world().tick()};
    }

    FakeGame::Player& join(const protocol::Ticket& ticket = {"default"}, const protocol::PathConditions& path = {}) {
        FakeGame::Player& player = game.join(path, ticket);
        player.driver.reset();
        return player;
    }

    std::map<std::filesystem::path, std::string> logs() const {
        auto files = disk.files();
        std::erase_if(files, [](const auto& file) { return file.first.extension() != ".crlog"; });
        return files;
    }

    void expect_every_log_to_verify() const {
        for (const auto& [path, bytes] : logs()) {
            std::istringstream stream(bytes);
            const server::Verification result = server::verify_log(stream);
            EXPECT_TRUE(result.ok()) << path << " " << result.problem;
        }
    }

    FakeDisk disk;
    FakeGame game;
    server::SessionSettings settings;
    server::Capacity capacity;
    std::uint64_t roll_bytes = 1 << 20;
    std::optional<server::SessionManager> manager;
    /// A line for each entry: its event, then its text.
    std::string journal;
    std::function<void(Game&)> on_tick = [](Game&) {};
    std::function<void(std::string_view)> on_message = [](std::string_view) {};
    /// Is told of each session that has been resumed or has changed its scene. Returns for how long that kept it busy.
    std::function<protocol::Duration(server::Session&)> on_successor = [](server::Session&) {
        return protocol::Duration{};
    };

private:
    struct Forwarder : Rules {
        explicit Forwarder(FakeServer& to) : server(to) {}
        void on_tick(Game& session) override { server.on_tick(session); }
        void on_message(Game& /*game*/, const crumple::Player& /*player*/, std::string_view text) override {
            server.on_message(text);
        }
        FakeServer& server;
    };

    void offload(const std::function<void()>& job, std::function<void()> done) {
        busy_for_ = {};
        job();
        jobs_.emplace(game.now() + busy_for_, std::move(done));
    }

    server::Successor succeed(server::Succession succession) {
        server::Successor next = manager->factory().succeed(std::move(succession), journal_);
        if (next.session && !disk.is_dead()) busy_for_ = on_successor(*next.session);
        return next;
    }

    void work() {
        while (!jobs_.empty() && jobs_.begin()->first <= game.now()) jobs_.extract(jobs_.begin()).mapped()();
        disk.run_queues();
        if (manager && game.now() >= next_look_at_disk_) {
            manager->watch_disk();
            next_look_at_disk_ = game.now() + std::chrono::seconds(1);
        }
    }

    server::Journal journal_ = [this](server::Severity, const server::JournalLine& line) {
        if (!disk.is_dead()) journal += std::string(line.event) + ": " + line.text + "\n";
    };
    std::multimap<protocol::Time, std::function<void()>> jobs_;
    protocol::Duration busy_for_{};
    protocol::Time next_look_at_disk_;
};

}  // namespace crumple::testing
