// One fault at a time. chaos_test.cpp mixes them.
#include "server/platform/thread_time.h"
#include "tests/server/durability/fake_server.h"

namespace crumple::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

class Durability : public ::testing::Test {
protected:
    Durability() {
        server.start();
        server.add("default");
    }
    void TearDown() override { server.expect_every_log_to_verify(); }

    MatchPlace place() { return FakeServer::place_of(*server.find()); }
    server::SessionStatus status() { return server.manager->status().sessions.at(0); }

    /// Returns where it resumed.
    MatchPlace restart() {
        MatchPlace resumed{-1};
        server.on_successor = [&](server::Session& session) {
            resumed = FakeServer::place_of(session);
            return 0s;
        };
        EXPECT_TRUE(server.start());
        server.on_successor = [](server::Session&) { return 0s; };
        game.run(0.1);
        return resumed;
    }

    void keep_busy(std::size_t bytes_a_tick = 8) {
        server.on_tick = [bytes_a_tick, random = sim::Random{1}](Game& session) mutable {
            std::string noise(bytes_a_tick, ' ');
            for (char& byte : noise) byte = static_cast<char>(random.next());
            session.set_data("noise", noise);
        };
    }

    std::size_t log_bytes() const {
        std::size_t bytes = 0;
        for (const auto& [path, log] : server.logs()) bytes += log.size();
        return bytes;
    }

    static bool is_seated(const FakeGame::Player& player, std::uint32_t seat) {
        const client::Connection& connection = player.connection;
        return connection.status() == ClientStatus::kPlaying && !connection.statistics().resuming &&
               connection.seat() == seat;
    }

    FakeServer server;
    FakeDisk& disk = server.disk;
    FakeGame& game = server.game;
};

TEST_F(Durability, ANewSessionAndItsClientOutliveAPowerCutAtOnce) {
    const FakeGame::Player& player = server.join();
    game.run(0.5);
    server.kill();
    disk.cut_power(false);
    EXPECT_EQ(restart().scene, 0);
    EXPECT_EQ(status().free_seats, 3U);
    game.run(3);
    EXPECT_TRUE(is_seated(player, 0)) << player.connection.end_reason();
}

TEST_F(Durability, ASceneChangesOnAFullDiskAndIsStoredOnceThereIsRoom) {
    const FakeGame::Player& player = server.join();
    game.run(1);
    // Not even the reserve.
    disk.faults.foreign_bytes = FakeDisk::kBytes;
    server.find()->match().change_scene(FakeServer::scene(1), {});
    game.run(10);
    EXPECT_TRUE(place().scene == 1 && is_seated(player, 0));
    EXPECT_THAT(status().log.error, HasSubstr("No space"));
    disk.faults = {};
    game.run(6);
    server.kill();
    EXPECT_EQ(restart().scene, 1);
}

TEST_F(Durability, ClientsComeBackAfterEachRestartOnADiskWithNoSpaceOrNoInodes) {
    const FakeGame::Player& player = server.join();
    game.run(1);
    for (const FakeDisk::Faults& faults :
         {FakeDisk::Faults{FakeDisk::kBytes}, {}, {0, FakeDisk::kInodes}, {0, FakeDisk::kInodes}, {}}) {
        server.kill();
        disk.faults = faults;
        restart();
        game.run(3);
        EXPECT_TRUE(is_seated(player, 0)) << player.connection.end_reason();
        EXPECT_NEAR(player.connection.tick(), static_cast<double>(place().tick), 10);
        EXPECT_EQ(status().log.error.empty(), faults.foreign_bytes + faults.foreign_inodes == 0);
    }
}

TEST_F(Durability, ASessionWaitsForADiskThatCannotBeRead) {
    const FakeGame::Player& player = server.join();
    game.run(1);
    server.on_tick = [this](Game&) {
        if (server.journal.find("session_failed") == std::string::npos) throw std::logic_error("a bug");
    };
    disk.faults.error_percent = 100;
    game.run(12);
    EXPECT_TRUE(status().is_resuming && !status().log.error.empty());
    disk.faults = {};
    game.run(8);
    EXPECT_TRUE(is_seated(player, 0)) << server.journal;
}

TEST_F(Durability, WhenOthersFillTheDiskTheReserveKeepsSnapshotsInBoundedRoom) {
    keep_busy();
    for (const auto fill : {&FakeDisk::fill_bytes, &FakeDisk::fill_inodes}) {
        game.run(35);
        (disk.*fill)();
        const std::size_t logs = server.logs().size();
        server.find()->match().change_scene(FakeServer::scene(place().scene + 1), {});
        game.run(200);
        const MatchPlace before = place();
        server.kill();
        disk.cut_power(false);
        EXPECT_GE(restart(), MatchPlace({before.scene, before.tick - 35 * FakeServer::kTickRate}));
        game.run(10);
        const MatchPlace stopped = place();
        server.stop();
        EXPECT_GE(restart(), stopped);
        EXPECT_LE(server.logs().size(), logs + 4);
        disk.faults = {};
    }
}

TEST_F(Durability, LogsThatFillTheDiskStopNewSessionsFirstAndLeaveRoomToResume) {
    keep_busy(4000);
    while (!server.manager->status().disk.is_low) game.run(1);
    EXPECT_EQ(status().log.error, "");
    EXPECT_THAT(server.journal, HasSubstr("disk_low"));
    EXPECT_THROW(server.manager->create("another", "derby"), server::RequestError);
    game.run(60);
    EXPECT_THAT(status().log.error, HasSubstr("only the latest snapshot"));
    EXPECT_GT(disk.space(FakeServer::folder).free_bytes, 0U);
    const MatchPlace stopped = place();
    server.stop();
    EXPECT_GE(restart(), stopped);
}

TEST_F(Durability, ALowDiskIsReportedByWhatRanShort) {
    EXPECT_EQ(server::describe_shortage({8'000'000, 340'500, 64, 44}), "340 kB");
    EXPECT_EQ(server::describe_shortage({8'000'000'000, 900'000'000, 64, 1}), "900 MB and 1 inode");
    disk.fill_inodes();
    game.run(2);
    EXPECT_THAT(server.journal, HasSubstr("has only 0 inodes free"));
}

TEST_F(Durability, AnIdleSessionWritesNextToNothingAndLosesNoMoreTicks) {
    const double start = server::thread_seconds();
    game.run(10);
    const std::size_t settled = log_bytes();
    game.run(1800);
    // Idle steps are work too, and under a sanitizer they add up to the 2 s that earn a snapshot.
    const auto snapshots = static_cast<std::size_t>((server::thread_seconds() - start) / 2);
    EXPECT_LT(log_bytes() - settled, 400U + snapshots * settled);
    for (const bool cuts_power : {false, true}) {
        game.run(100);
        const sim::Tick before = place().tick;
        server.kill();
        if (cuts_power) disk.cut_power(false);
        EXPECT_GE(restart().tick, before - (cuts_power ? 30 * FakeServer::kTickRate : 60));
    }
}

TEST_F(Durability, ALiveLogOrRecordThatIsDeletedIsMadeAgain) {
    for (const bool is_idle : {true, false}) {
        if (!is_idle) keep_busy();
        game.run(10);
        server.journal.clear();
        for (const auto& [path, bytes] : disk.files()) {
            if (path.extension() == ".crlog" || path.extension() == ".session") disk.erase(path);
        }
        game.run(5);
        EXPECT_THAT(server.journal, HasSubstr("deleted or moved away"));
        const sim::Tick before = place().tick;
        server.kill();
        EXPECT_GE(restart().tick, before - 60);
    }
}

TEST_F(Durability, ANoteOfAFailureThatWasBrokenOffCountsForNothing) {
    const server::SessionStore store = server.manager->factory().store();
    disk.put(store.failure_file("default"), std::string("\n1\n85\0\0", 7) + "900\n-7\n85");
    EXPECT_THAT(store.read_failures("default"), ::testing::ElementsAre(1, 900, -7));
}

TEST_F(Durability, AClientKeepsItsPlaceThroughAnOutageThatBeginsAsItComesBack) {
    FakeGame::Player& player = server.join({"default"}, {.delay = 100ms});
    game.run(2);
    server.kill();
    restart();
    while (status().players == 0) game.run(0.05);
    player.set_path({.loss = 1});
    game.run(40);
    player.set_path({});
    game.run(5);
    EXPECT_TRUE(is_seated(player, 0)) << player.connection.end_reason();
}

TEST_F(Durability, AnEndedSessionStaysEndedThroughAPowerCut) {
    game.run(1.01);
    server.manager->end("default", "over");
    server.kill();
    disk.cut_power(false);
    server.start();
    EXPECT_FALSE(game.host().has("default"));
}

TEST_F(Durability, AStopKeepsAChangeOfSceneThatHasBeenAskedFor) {
    server.find()->match().change_scene(FakeServer::scene(1), {});
    server.stop();
    EXPECT_EQ(restart(), MatchPlace({1, 0}));
}

TEST_F(Durability, ABroadcastBeforeAChangeOfSceneArrivesOnceWhateverThePath) {
    std::vector<FakeGame::Player*> players;
    for (int i = 0; i < FakeServer::kSeats; ++i) {
        players.push_back(&server.join({"default"}, {.delay = 60ms, .loss = 0.2}));
        game.run(4);
    }
    for (int scene = 1; scene <= 3; ++scene) {
        players[1]->set_path({.loss = 1});
        game.change_address(*players[2]);
        server.find()->match().send(std::nullopt, std::string(5000, 'x'));
        server.find()->match().change_scene(FakeServer::scene(scene), {});
        game.run(0.2);
        const FakeGame::Player& newcomer = server.join();
        game.run(scene * 7);
        players[1]->set_path({});
        game.run(8);
        EXPECT_THAT(newcomer.connection.end_reason(), HasSubstr("no free seat"));
        for (std::uint32_t seat = 0; seat < players.size(); ++seat) {
            EXPECT_EQ(players[seat]->connection.take_game_messages().size(), 1U) << scene << " " << seat;
            EXPECT_TRUE(is_seated(*players[seat], seat));
        }
        EXPECT_EQ(status().players, players.size());
    }
}

TEST_F(Durability, MessagesThatAnOutageHeldUpAreNoFlood) {
    FakeGame::Player& player = server.join({"default"}, {.delay = 30ms});
    int sent = 0;
    int heard = 0;
    server.on_message = [&](std::string_view) { ++heard; };
    // 100 a second.
    const auto chat = [&] {
        for (int i = 0; i < 5; ++i) sent += player.connection.send_game_message(protocol::Bytes(40)) ? 1 : 0;
    };
    for (const double seconds : {5.0, 40.0}) {
        for (const auto& paths : {std::vector{&player.up}, {&player.down}, {&player.up, &player.down}}) {
            game.run(10, chat);
            for (protocol::FakePath* path : paths) path->set_conditions({.loss = 1});
            game.run(seconds, chat);
            player.set_path({.delay = 30ms});
        }
    }
    game.run(70);
    EXPECT_EQ(heard, sent) << player.connection.end_reason();
    for (int i = 0; i < 30; ++i) chat();
    game.run(1);
    EXPECT_THAT(player.connection.end_reason(), HasSubstr("120 messages"));
}

TEST_F(Durability, AClientJoinsWheneverInItsHandshakeItsAddressChanges) {
    for (int frames = 0; frames < 14; ++frames) {
        FakeGame::Player& player = server.join({"default"}, {.delay = 60ms});
        game.run(0.05 * frames);
        game.change_address(player);
        game.run(3);
        EXPECT_TRUE(is_seated(player, 0)) << frames;
        EXPECT_EQ(status().free_seats, 3U) << frames;
        player.connection.leave();
        game.run(0.2);
    }
}

}  // namespace
}  // namespace crumple::testing
