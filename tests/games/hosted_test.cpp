// Scripts under a real host: on the fake network, and over UDP.
#include "client/scene/shown_scene.h"
#include "server/sessions/session_factory.h"
#include "tests/games/support.h"
#include "tests/server/operating/program.h"
#include "tests/support/fake_game.h"

namespace crumple::testing {
namespace {

using namespace std::chrono_literals;

class HostedScript : public Scripted {
protected:
    void host(const std::string& script) {
        game.start_host({}, [](server::Severity, const std::string&) {}, {});
        game.host().add(
            server::SessionFactory{}.create("default", content::load_scene(write_game(script)), server::kNoLog));
    }

    FakeGame::Player& join(const std::string& name) {
        FakeGame::Player& player =
            game.join({.delay = 75ms}, {"default", protocol::Role::kPlayer, name}, {.simulate_cloth = false});
        player.driver.reset();
        return player;
    }

    static const Body& seat_of(const FakeGame::Player& player) {
        return *std::ranges::find(player.connection.view().bodies(), player.connection.seat().value(), &Body::entity);
    }

    FakeGame game{1, FakeGame::kStep};
};

TEST_F(HostedScript, AHeldCarDoesNotCreepInItsPlayersPrediction) {
    for (const char* script : {"function on_start(game) game:lock('a', {'throttle'}, 4) end",
                               "function on_input(game, _, input) if game:tick() < 240 then input.throttle = 0 end end",
                               "function on_input(game) return game:tick() >= 240 end"}) {
        game.players().clear();
        host(script);
        FakeGame::Player& player = join("ann");
        game.run(2.5);
        ASSERT_GT(player.connection.statistics().prediction_ms, 100);
        player.connection.set_input({.throttle = 1});
        double fastest = 0;
        game.run(1.2, [&] { fastest = std::max<double>(fastest, std::abs(seat_of(player).velocity[2])); });
        EXPECT_LT(fastest, 0.01) << script;
        game.run(1.3);
        EXPECT_GT(seat_of(player).velocity[2], 1) << script;
    }
}

TEST_F(HostedScript, PredictionFollowsTuningAndGravityAlsoForALateJoiner) {
    host(R"(function on_start(game)
  game:command{{tune_vehicle = {target = "a", power = 0.2}}, {set_body = {target = "a", mass = 3000}}, {set_gravity = {gravity = {0, -3, 0}}}}
end)");
    game.run(1);
    FakeGame::Player& player = join("ann");
    game.run(2.5);
    player.connection.set_input({.throttle = 1});
    double worst = 0;
    game.run(2, [&] { worst = std::max(worst, player.connection.statistics().correction_m); });
    EXPECT_LT(worst, 0.01);
    EXPECT_NEAR(protocol::real(player.connection.scene().gravity().y), -3, 0.001);
    EXPECT_EQ(player.connection.statistics().structure_mismatches, 0U);
}

TEST_F(HostedScript, ClientsGetTheirOwnDataTheirSeatsColourAndNoSecret) {
    host(R"(function on_seat_wanted(game, player)
  if player.name == "dan" then return end
  game:command{place = {name = "made", prefab = "kart", position = {-10, 0, 0}}}
  game:assign_seat(player, "made")
end
function on_join(game, player) game:set_private("secret", 1); game:set_player_data(player, "mine", player.name) end)");
    std::vector<FakeGame::Player*> all;
    for (const char* name : {"ann", "bob", "cat", "dan"}) {
        all.push_back(&join(name));
        game.run(1);
    }
    game.run(1);
    EXPECT_THAT(all[0]->connection.own_data(), ElementsAre(Pair("mine", "ann")));
    EXPECT_THAT(all[2]->connection.own_data(), ElementsAre(Pair("mine", "cat")));
    EXPECT_EQ(all[0]->connection.view().data("secret") + all[0]->connection.view().data("mine"), "");
    EXPECT_EQ(all[0]->connection.view().find_entity(all[2]->connection.seat().value())->name, "made");
    EXPECT_THAT(all[3]->connection.end_reason(), HasSubstr("no free seat"));
}

TEST_F(HostedScript, AJoinerIsNotSentTheLooksOfAllThatWasEverSpawned) {
    host(R"(function on_tick(game)
  game:remove("spark")
  game:spawn("spark", "crate", {0, 50, 0})
end)");
    std::vector<std::uint64_t> bytes;
    for (const char* name : {"ann", "bob"}) {
        game.run(bytes.empty() ? 2 : 10);
        const FakeGame::Player& player = join(name);
        game.run(2);
        bytes.push_back(player.connection.statistics().bytes_to_join);
        const auto entities = player.connection.view().entities();
        EXPECT_EQ(std::ranges::find(entities, "spark", &Entity::name)->colour.value().front(), 0x10);
    }
    EXPECT_LT(bytes[1], bytes[0] * 5 / 4);
}

using HeistOverUdp = server::Program;

TEST_F(HeistOverUdp, ARoundGoesOnAcrossAKilledServer) {
    for (const char* file : {"bank.toml", "heist.lua"})
        std::filesystem::copy(std::filesystem::path(CRUMPLE_SOURCE_DIR "/examples/heist") / file, scratch.folder());
    scene = server::contents_of(CRUMPLE_SOURCE_DIR "/examples/heist/heist.toml") +
            "countdown_seconds = 0.2\nrespawn_seconds = 200\n";
    serve();
    Client ann = admin.join(R"({"player": "ann"})");
    Client bob = admin.join(R"({"player": "bob"})");
    const auto until = [&](const std::function<bool()>& condition) {
        return server::eventually(condition, {&ann, &bob});
    };
    const auto health = [&] { return bob.own_data().contains("health") ? bob.own_data().at("health") : ""; };
    ASSERT_TRUE(
        until([&] { return ann.data("phase") == "play" && health() == "100" && ann.own_data().contains("hideout"); }));
    const std::string hideout = ann.own_data().at("hideout");
    EXPECT_FALSE(bob.own_data().contains("hideout"));
    admin.command(
        R"([{"teleport": {"target": "crew 1", "position": [20, 0, 0]}}, {"teleport": {"target": "guards 2", "position": [20, 0, 6]}}])");
    ann.set_input({.buttons = 1, .aim = {{0, -0.05F}}});
    ASSERT_TRUE(until([&] { return health() == "0"; }));
    ann.set_input({});
    admin.call("GET", "/v1/sessions/default/log");

    process->stop(SIGKILL);
    serve();
    ASSERT_TRUE(until([&] {
        return ann.statistics().resumes > 0 && bob.statistics().resumes > 0 && server::is_playing(ann) &&
               health() == "0" && ann.own_data().contains("hideout");
    }));
    EXPECT_EQ(ann.own_data().at("hideout") + ann.data("kills/crew 1") + ann.data("round"), hideout + "11");
    EXPECT_EQ(ann.find_entity(ann.seat().value())->name, "crew 1");
    admin.command(std::string(R"({"teleport": {"target": "safe", "position": [)") +
                  (hideout == "west.zone" ? "-30" : "30") + ", 1, -70]}}");
    EXPECT_TRUE(until([&] { return bob.data("round/winner") == "crew"; }));
    EXPECT_THAT(admin.call("GET", "/metrics"), HasSubstr("crumple_script_errors_total{session=\"default\"} 0"));
    process->stop(SIGTERM);
    server::expect_logs_to_verify(data);
}

}  // namespace
}  // namespace crumple::testing
