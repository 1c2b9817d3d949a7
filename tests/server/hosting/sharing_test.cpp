// Threads that sessions borrow, and bots that follow goals.
#include <future>
#include <thread>

#include "client/bots/goal.h"
#include "server/platform/spare_cores.h"
#include "tests/server/hosting/stream_fixture.h"

namespace crumple::testing {
namespace {

TEST(SpareCoresThreaded, LendsOnlyWhatNoTickUsesAndAsksForItBack) {
    server::SpareCores cores(2);
    std::promise<void> started;
    std::promise<void> recalled;
    const server::SpareCores::Claim first(cores);
    {
        const server::SpareCores::Claim second(cores);
        EXPECT_FALSE(cores.lend([] { FAIL(); }));
        EXPECT_FALSE(cores.is_overcommitted());
    }
    ASSERT_TRUE(cores.lend([&] {
        started.set_value();
        while (!cores.is_overcommitted()) std::this_thread::yield();
        recalled.set_value();
    }));
    started.get_future().wait();
    EXPECT_FALSE(cores.lend([] { FAIL(); }));
    const server::SpareCores::Claim newcomer(cores);
    recalled.get_future().wait();
}

/// Lends whenever it is asked, and wants its threads back every so often.
class Lender final : public sim::Supervisor {
public:
    bool lend_thread(const std::function<void()>& work) override {
        ++loans;
        threads_.run(work);
        return true;
    }
    bool wants_threads_back() const override { return ++questions_ % 200 == 0; }
    void allow_pairs(std::size_t /*pairs*/) override {}

    int loans = 0;

private:
    mutable std::atomic<int> questions_ = 0;
    server::WorkerPool threads_{8};
};

TEST(SpareCoresThreaded, BorrowedThreadsChangeNoBitOfAWorldOrOfItsStreams) {
    const auto bytes_sent = [](const sim::Execution& execution) {
        sim::World world(yard(), execution);
        protocol::Broadcast broadcast(world);
        protocol::Time now;
        std::list<protocol::Feed> feeds;
        std::list<protocol::Link> clients;
        std::vector<protocol::Feed*> all;
        protocol::Bytes sent;
        for (std::size_t index = 0; index < 8; ++index) {
            protocol::Link& client = clients.emplace_back(1 << 24, now);
            const auto send = [&](protocol::ByteView packet) {
                sent.insert(sent.end(), packet.begin(), packet.end());
                client.receive(packet, now);
            };
            all.push_back(&feeds.emplace_back(protocol::FeedSettings{.seat = yard().seats[index % yard().seats.size()]},
                                              send, now));
            const protocol::Hello hello{protocol::kProtocolVersion, sim::kSimulationRevision, true};
            client.send_message(protocol::share(write_message(protocol::ClientMessage{hello})));
        }
        for (int tick = 1; tick <= 90; ++tick) {
            auto client = clients.begin();
            for (protocol::Feed& feed : feeds) {
                if (tick == 10)
                    client->send_message(
                        protocol::share(write_message(protocol::ClientMessage{protocol::StateReceived{2}})));
                client->update(now);
                (client++)->flush(now, {}, [&](protocol::ByteView packet) { feed.receive(packet, now); });
            }
            world.step(
                std::array{sim::Command{sim::SetVelocity{yard().seats[0], {sim::Speed::of(tick % 7), {}, {}}, {}}}});
            broadcast.observe(world);
            protocol::Feed::on_step(all, broadcast, now += 17ms);
        }
        return std::pair(world.hash(), sent);
    };
    Lender lender;
    const auto alone = bytes_sent({});
    EXPECT_EQ(bytes_sent({.threads = 4, .supervisor = &lender}), alone);
    EXPECT_GT(lender.loans, 0);
    EXPECT_GT(alone.second.size(), 8U * 40 * 20);
}

TEST(BotGoals, AreAPlaceAndPerhapsAButtonAndNothingElse) {
    const auto goal = [](const std::string& text) { return client::goal_in({{"goal", text}}); };
    EXPECT_EQ(goal("1 -2.5 3"), (client::Goal{{1, -2.5, 3}}));
    EXPECT_EQ(goal("1 2 3 4"), (client::Goal{{1, 2, 3}, 16}));
    EXPECT_EQ(goal("1 2 3 99"), (client::Goal{{1, 2, 3}}));
    for (const char* text : {"", "the bank", "1 2", "1e300 0 0", "nan 0 0"})
        EXPECT_EQ(goal(text), std::nullopt) << text;
}

TEST(BotGoals, AWalkerGoesRoundAWallAndPressesItsButtonAndADriverArrives) {
    const content::Scratch scratch;
    scratch.write("game.lua", R"(
        function on_join(game, player) game:set_player_data(player, "goal", player.seat == "ann" and "0 1 12 5" or "60 0 -40") end
        function on_event(game, event)
          if event.type == "input" and event.buttons == 32 then game:set_data("pressed at", math.floor(game:find("ann").position[3])) end
        end
        function on_tick(game)
          local place = game:find("car").position
          if math.abs(place[1] - 60) + math.abs(place[3] + 40) < 5 then game:set_data("arrived", 1) end
        end)");
    const auto scene = scratch.write("game.toml", R"(
        body = [{ name = "ground", motion = "static", shape.box = [400, 1, 400], position = [0, -0.5, 0] },
                { name = "wall", motion = "static", shape.box = [6, 3, 0.3], position = [0, 1.5, 5] }]
        character = [{ name = "ann" }]
        vehicle = [{ name = "car", type = "sedan", position = [20, 0, 0] }]
        rules.script = "game.lua")");
    FakeGame game(content::load_scene(scene.string()), scratch.folder() / "game.crlog");
    const View& view = game.join().connection.view();
    game.join();
    game.run(14);
    EXPECT_THAT(view.data("pressed at"), ::testing::AnyOf("9", "10", "11", "12"));
    EXPECT_EQ(view.data("arrived"), "1");
}

}  // namespace
}  // namespace crumple::testing
