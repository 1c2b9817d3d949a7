#include "content/text/files.h"
#include "server/replay/verify.h"
#include "tests/games/support.h"
#include "tests/support/process.h"

namespace crumple::testing {
namespace {

TEST_F(Scripted, AnErrorNamesItsLineUndoesItsCallAndTheSessionGoesOn) {
    Playtest test = play(R"(function on_message(game, player)
  game:set_data("kept", "yes")
end
function on_tick(game)
  if game:tick() ~= 1 then return end
  game:set_data("kept", "no"); game:set_private("secret", 1); game:set_timer("t", 0); game:remove("crate")
  game:broadcast("oops"); game:kick(game:players()[1]); game:finish()
  return nil + 1
end
function on_timer(game) game:set_data("fired", true) end)");
    const std::string ann = test.join();
    test.step();
    test.send_message(ann, "");
    test.step(5);
    const Game game = test.game();
    EXPECT_THAT(test.take_reports(), ElementsAre(HasSubstr("game.lua:8: attempt to perform arithmetic")));
    EXPECT_EQ(game.data("kept") + game.private_data("secret") + game.data("fired") + test.end_reason(ann), "yes");
    EXPECT_TRUE(game.find("crate") && game.players().size() == 1 && test.take_messages(ann).empty());
    EXPECT_EQ(test.script_errors(), 1U);
    EXPECT_EQ(game.tick(), 6);
}

TEST_F(Scripted, NothingThatRunsAwayOutlastsItsCall) {
    for (const char* line :
         {"while true do pcall(function() while true do end end) end",
          "xpcall(function() while true do end end, function() while true do end end)",
          "local t = {}; while true do t[#t + 1] = ('x'):rep(1 << 20) .. #t end", "local s = ('x'):rep(1 << 30)",
          "setmetatable({}, {__gc = function() while true do end end})", "table.move({}, 1, 1 << 50, 1)",
          "local t = {}; t.drive = t; game:command(t)", "local function f() return 1 + f() end; f()", "error({})",
          "game.tick()"}) {
        Playtest test =
            play(std::string("function on_tick(game) if game:tick() > 0 then return game:set_data('alive', 1) end\n") +
                 line + "\nend");
        test.step(2);
        EXPECT_THAT(test.take_reports(), ElementsAre(::testing::StartsWith("game.lua:2: "))) << line;
        EXPECT_EQ(test.game().data("alive"), "1") << line;
    }
}

TEST_F(Scripted, ItReachesNoFile) {
    const std::string model =
        scratch.write("cube.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    Playtest test = play(R"(function on_start(game)
  assert(not (io or os or debug or package or dofile or loadfile or string.dump))
  assert(not load("\27Lua") and load("return 1")() == 1)
  assert(not pcall(require, "../game") and not pcall(require, "/etc/passwd"))
  assert(not game:command{add_type = {name = "t", shape = {mesh = ")" +
                         model + R"("}}})
  assert(game:command{add_type = {name = "t", shape = {box = {1, 1, 1}}, fracture = {pieces = 2}}})
end)");
    test.step();
    EXPECT_THAT(test.take_reports(), ElementsAre(HasSubstr("game.lua:5: refused: ")));
}

TEST_F(Scripted, ModulesAndSettingsAreReadWithTheScene) {
    scratch.write("lib/twice.lua",
                  "\xef\xbb\xbflocal add = require('add')\r\nreturn function(x) return add(x, x) end\r\n");
    scratch.write("add.lua", "return function(a, b)\nreturn a + b end");
    const std::string script = R"(settings = { laps = 3, title = "", hard = false }
local laps = require "lib.twice"(settings.laps)
function on_start(game) game:set_data("out", laps .. settings.title .. tostring(settings.hard)) end
function on_tick() require("lib.twice")({}) end
function on_tik() end)";
    Playtest test = play(script, "laps = 4\ntitle = 'é'\nhard = true");
    std::filesystem::remove(scratch.folder() / "game.lua");
    test.restart();
    test.step();
    EXPECT_EQ(test.game().data("out"), "8étrue");
    EXPECT_THAT(test.take_reports(), ElementsAre(HasSubstr("never calls on_tik"), HasSubstr("add.lua:2: ")));
    EXPECT_THAT(refusal_of([&] { play(script, "lap = 4"); }),
                AllOf(HasSubstr("game.toml:11: rules.lap: unknown key"), HasSubstr("hard, laps, title")));
    EXPECT_THAT(refusal_of([&] { play(script, "laps = 'many'"); }), HasSubstr("game.toml:11: rules.laps: "));
    EXPECT_THAT(refusal_of([&] { play("\n\nx = = 1"); }), HasSubstr("game.lua:3: "));
    EXPECT_THAT(refusal_of([&] { play("require 'absent'"); }), HasSubstr("game.lua:1: there is no module 'absent'"));
    EXPECT_THAT(refusal_of([&] { play("while true do end"); }),
                HasSubstr("game.lua:1: this call has passed its limit"));
}

TEST_F(Scripted, ABadCommandIsRefusedAndIsNoError) {
    Playtest test = play(R"(function on_start(game)
  local done, why = game:command{explode = {position = {0, 1, 0}, outer_raduis = 5, impulse = 300}}
  game:set_data("why", not done and why)
  game:command{{remove = {target = "crate"}}, {remove = {target = "crate"}}}
  game:command{burst_tyre = {target = "a", part = "nose"}}
  assert(game:command{tune_breaking = {}})
end
function on_event(game, event)
  if event.type == "refused" then game:set_data("heard", game:data("heard") .. event.action .. ";") end
end)");
    test.step(3);
    EXPECT_THAT(test.game().data("why"), HasSubstr("outer_radius"));
    EXPECT_EQ(test.game().data("heard"), "explode;;burst_tyre;");
    EXPECT_TRUE(test.game().find("crate") && test.script_errors() == 0);
    EXPECT_THAT(test.take_reports(),
                ElementsAre(HasSubstr("game.lua:2: "), HasSubstr("game.lua:4: "), HasSubstr("burst_tyre")));
}

TEST_F(Scripted, InputIsSeenChangedOrDroppedBeforeItCounts) {
    Playtest test = play(R"(function on_input(game, player, input)
  if player.seat == "b" then return false end
  input.throttle = -input.throttle
  input.axes[2] = 0.5
  input.buttons = input.buttons | 2
  local count = 0
  for _ in pairs(input) do count = count + 1 end
  game:set_data("seen", count .. input.posture .. tostring(input.aim) .. tostring(pcall(function() input.throtle = 1 end)))
end
function on_event(game, event)
  if event.type == "input" then game:set_data(event.entity, event.buttons .. " " .. math.floor(event.axes[2] * 10 + 0.5)) end
end)");
    for (const char* name : {"ann", "bob"}) test.set_input(test.join({.player = name}), {.throttle = 1, .buttons = 1});
    test.step(90);
    const Game game = test.game();
    EXPECT_LT(game.find("a")->velocity[2], -1);
    EXPECT_NEAR(game.find("b")->velocity[2], 0, 0.01);
    EXPECT_EQ(game.data("a") + game.data("b") + ", " + game.data("seen"), "3 5, 20standnilfalse");
}

TEST_F(Scripted, DataTimersAndLocksSurviveARestartAndVariablesDoNot) {
    Playtest test = play(R"(local ticks = 0
function on_start(game)
  game:set_integer("starts", game:integer("starts") + 1)
  game:set_private("code", "a\0\255"); game:set_timer("once", 1); game:set_timer("often", 0.5, true); game:lock("a", {"throttle"}, 1.5)
end
function on_tick(game) ticks = ticks + 1; game:set_integer("ticks", ticks) end
function on_timer(game, name) game:set_data(name, game:data(name) .. game:tick() .. " ") end)");
    test.set_input(test.join(), {.throttle = 1});
    test.step(40);
    test.restart();
    test.step(50);
    EXPECT_NEAR(test.game().find("a")->velocity[2], 0, 0.01);
    test.step(31);
    const Game game = test.game();
    EXPECT_GT(game.find("a")->velocity[2], 0.3);
    EXPECT_EQ(game.data("once") + game.data("often") + game.data("starts") + " " + game.data("ticks"),
              "60 30 60 90 120 1 81");
    EXPECT_EQ(game.private_data("code"), std::string("a\0\xff", 3));
}

TEST_F(Scripted, EachPlayerHasOnlyTheirOwnDataAndItCarriesToAnotherScene) {
    scratch.write("next.toml", lot_scene + "rules.name = 'derby'");
    Playtest test = play(R"(function on_join(game, player)
  game:set_team(player, player.name == "ann" and "red" or "red/x")
  game:set_player_data(player, "keep/own", player.name)
  game:set_player_data(player, "gone", 1)
  game:set_team_data("red", "x/plan", "left"); game:set_team_data("red/x", "keep/plan", "right")
  game:set_private("keep/p", 1); game:set_private("p", 2); game:set_data("keep/d", 3); game:set_data("d", 4)
end
function on_leave(game, player) game:set_data("left", game:player_data(player, "gone")) end
function on_message(game) game:change_scene("next", {"keep/"}) end)");
    const std::string ann = test.join({.player = "ann"});
    const std::string bob = test.join({.player = "bob"});
    const std::string guest = test.join({.spectator = true});
    test.step();
    EXPECT_THAT(test.own_data(ann), ElementsAre(Pair("gone", "1"), Pair("keep/own", "ann"), Pair("x/plan", "left")));
    test.leave(guest);
    test.step();
    EXPECT_EQ(test.game().data("left"), "1");
    test.send_message(ann, "");
    test.step(2);
    const Game game = test.game();
    EXPECT_THAT(test.own_data(bob), ElementsAre(Pair("keep/own", "bob"), Pair("keep/plan", "right")));
    EXPECT_EQ(game.private_data("keep/p") + game.private_data("p") + game.data("keep/d") + game.data("d"), "13");
    EXPECT_EQ(game.players().at(1).team + game.players().at(1).seat, "red/xb");
}

TEST_F(Scripted, ANewcomerGetsASeatThatIsMadeForThemOrIsTurnedAway) {
    Playtest test = play(R"(function on_seat_wanted(game, player, data)
  if data:sub(1, 3) ~= "vip" then return end
  game:command{place = {name = player.name, prefab = "kart", position = {-10, 0, 0}}}
  game:assign_seat(player, player.name)
end
function on_join(game, player) game:send(player, player.seat) end)");
    test.join();
    test.join();
    const std::string vip = test.join({.player = "cat", .data = "vip"});
    const std::string other = test.join();
    test.set_input(vip, {.throttle = 1});
    test.step(2);
    EXPECT_THAT(test.take_messages(vip), ElementsAre("cat"));
    EXPECT_THAT(test.end_reason(other), HasSubstr("no free seat"));
    test.game().command(commands::TuneVehicle{.target = "cat", .power = 0});
    test.step();
    test.game().reset_scene();
    test.step(2);
    test.restart();
    test.step(60);
    EXPECT_THAT(test.take_messages(vip), ElementsAre("cat"));
    EXPECT_GT(test.game().find("cat")->velocity[2], 1);
}

TEST_F(Scripted, ASeatThatWasMadeComesBackAndKeepsTheRestOfItsPrefab) {
    scratch.write("game.lua", R"(function on_seat_wanted(game, player)
  game:command{place = {name = "rig", prefab = "rig"}}
  game:assign_seat(player, "rig.car")
  game:reset_scene()
end)");
    Playtest test({.scene = scratch.write("game.toml", R"(rules.script = "game.lua"
        prefab.rig.vehicle = [{ name = "car", type = "sedan" }]
        prefab.rig.body = [{ name = "load", shape.sphere = 0.5, position = [0, 0, -5] }]
        prefab.rig.joint = [{ name = "rope", type = "rope", body = "load", to = "car" }])")});
    test.join();
    test.step(2);
    for (const bool resets_all : {false, true}) {
        test.game().remove("rig.car");
        test.step(2);
        resets_all ? test.game().reset_scene() : void(test.game().respawn("rig.car"));
        test.step(2);
        EXPECT_EQ(test.game().players().at(0).seat, "rig.car");
    }
    EXPECT_THAT(test.game().inspect("rig.load")->joints, ElementsAre("rig.rope"));
}

TEST_F(Scripted, WholeNumbersAreIntegersAndTyposAreNamed) {
    Playtest test = play(R"(function on_start(game) game:set_data("half", 100 / 2); game:set_data("text", "1.0") end
function on_tick(game) game:teleport("a", game:find("b")); game:teleport("a", {position = {0, 0, 0}, rotaton = {0, 9, 0}}) end)");
    test.step();
    EXPECT_EQ(test.game().data("half") + " " + test.game().data("text"), "50 1.0");
    EXPECT_THAT(test.take_reports(), ElementsAre(HasSubstr("rotaton: unknown key")));
    EXPECT_THAT(refusal_of([&] { play("wanted_events = {'brake'}"); }), HasSubstr("the nearest is break"));
}

TEST_F(Scripted, RunIsRepeatableAndItsLogNeedsNoScript) {
    const std::string scene = write_game(R"(function on_tick(game)
  if game:tick() == 5 then error("once") end
  for name in pairs{a = 1, b = 1, crate = 1} do game:command{push = {target = name, impulse = {math.random(99), 0, 0}}} end
  game:set_private("secret", math.random())
end)");
    const std::string log = scratch.folder() / "a.crlog";
    const auto hash = [&] {
        const Process::Result result =
            Process({CRUMPLE_PROGRAM, "run", scene, "--ticks", "20", "--record", log, "--json"}).wait();
        EXPECT_THAT(result.output, HasSubstr(R"("script_errors": 1)"));
        return result.output.substr(0, result.output.find("step_ms"));
    };
    EXPECT_EQ(hash(), hash());
    std::filesystem::remove(scratch.folder() / "game.lua");
    EXPECT_TRUE(server::verify_log(log).ok());
    EXPECT_EQ(Process({CRUMPLE_PROGRAM, "check", scene}).wait().exit_code, 2);
}

TEST_F(Scripted, ANewGamePassesItsChecksAndItsTestsCanFail) {
    const std::filesystem::path game = scratch.folder() / "my game";
    const auto run = [](const char* command, const std::string& path) {
        return Process({CRUMPLE_PROGRAM, command, path}).wait();
    };
    EXPECT_EQ(run("new", game).exit_code, 0);
    EXPECT_EQ(run("new", game).exit_code, 2);
    EXPECT_EQ(run("check", game / "game.toml").exit_code, 0);
    EXPECT_THAT(run("test", game / "test.lua").output, HasSubstr("2 passed, 0 failed"));
    scratch.write("my game/game.lua", "settings = { round_seconds = 1 }; function on_join() error('broken') end");
    const Process::Result failure = run("test", game / "test.lua");
    EXPECT_EQ(failure.exit_code, 1);
    EXPECT_THAT(failure.output, AllOf(HasSubstr("game.lua:1: broken"), HasSubstr("FAILED test_a_car")));
}

}  // namespace
}  // namespace crumple::testing
