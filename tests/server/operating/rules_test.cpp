#include "content/text/text.h"
#include "crumple/c_api.h"
#include "crumple/server.h"
#include "tests/server/operating/support.h"

namespace crumple::server {
namespace {

/// The derby's rules on a session that the test steps by hand, with players who say nothing.
class DerbyThreaded : public ::testing::Test {
protected:
    void begin(const std::string& keys = "", const std::string& arena = pit_scene) {
        const auto scene = scratch.write("pit.toml", arena + "[rules]\nname = 'derby'\n" + keys);
        session = factory.create("pit", content::load_scene(scene.string()), factory.keeps_sessions ? "" : kNoLog);
        for (const std::uint64_t id : {1, 2}) {
            session->admit({{"pit"}, session->lineage(), protocol::MemberId{id}}, "", [](protocol::ByteView) {}, {});
        }
        session->step({});
    }

    /// Returns whether the condition came to hold.
    bool step_until(const std::function<bool()>& condition, int most_ticks = 400) {
        for (; most_ticks > 0 && !condition(); --most_ticks) session->step({});
        return condition();
    }

    Game game() const { return Game(session->match()); }

    double distance(const std::string& entity, const std::array<double, 3>& point) const {
        const auto [x, y, z] = game().find(entity).value().pose.position;
        return std::hypot(x - point[0], y - point[1], z - point[2]);
    }

    content::Scratch scratch;
    SessionFactory factory;
    std::unique_ptr<Session> session;
};

TEST_F(DerbyThreaded, ARamScoresAndWrecksAndTheWreckComesBackWhole) {
    begin("respawn_seconds = 0.5\nwreck_level = 1\nwreck_points = 1000");
    game().teleport("b", {{0, 0, -4}, {0, 1, 0, 1}});
    game().command(R"({"set_velocity": {"target": "a", "velocity": [0, 0, 20]}})");
    ASSERT_TRUE(step_until([&] { return game().integer("wrecked/b") + game().integer("wrecked/a") != 0; }));
    const bool hit_b = game().integer("wrecked/b") != 0;
    const std::string wreck = hit_b ? "b" : "a";
    EXPECT_GE(game().integer(hit_b ? "score/a" : "score/b"), 1000);
    ASSERT_TRUE(step_until([&] { return game().data("wrecked/" + wreck).empty(); }));
    EXPECT_NEAR(std::abs(game().find(wreck)->pose.position[2]), 10, 0.01);
    for (const auto& [id, body] : session->world().structure().bodies()) {
        EXPECT_FALSE(body.entity == session->world().find_entity(wreck) && body.dents && !body.dents->offsets.empty());
    }
}

TEST_F(DerbyThreaded, ACarOnItsRoofIsPutBackOnItsWheels) {
    begin("respawn_seconds = 0");
    game().teleport("a", {{20, 1.5, 20}, {0, 0, 1, 0}});
    session->step({});
    EXPECT_FALSE(step_until([&] { return game().find("a")->pose.position[0] < 1; }, 150));
    EXPECT_TRUE(step_until([&] { return game().find("a")->pose.position[0] < 1; }));
}

TEST_F(DerbyThreaded, ARoundEndsWithAWinnerAndAFreshArenaOrWithTheSessionInADrain) {
    begin("round_seconds = 1");
    const std::size_t bodies = session->world().statistics().bodies;
    game().set_integer("score/b", 7);
    game().command(R"({"explode": {"position": [30, 1, -1], "outer_radius": 4, "impulse": 20000}})");
    ASSERT_TRUE(step_until([&] { return session->world().statistics().bodies > bodies; }));
    ASSERT_TRUE(step_until([&] { return game().integer("round") == 2; }));
    EXPECT_EQ(game().data("round/winner"), "b");
    EXPECT_EQ(game().data("score/b"), "0");
    EXPECT_EQ(session->world().statistics().bodies, bodies);
    session->set_draining();
    EXPECT_TRUE(step_until([&] { return session->is_over(); }));
}

TEST_F(DerbyThreaded, ANewRoundPutsBackWhatIsLooseCutOrGoneAlsoAfterARestart) {
    factory = {.data_folder = scratch.folder(), .keeps_sessions = true};
    begin("round_seconds = 2", R"(
        world.bounds = { min = [-90, -20, -90], max = [90, 90, 90] }
        body = [
          { name = "ground", motion = "static", shape.box = [160, 1, 160], position = [0, -0.5, 0] },
          { name = "lamp", shape.sphere = 0.3, position = [20, 4, 0] },
          { name = "weight", shape.sphere = 0.3, position = [25, 4, 0] },
        ]
        joint = [
          { name = "cord", type = "rope", body = "lamp", position = [20, 6, 0] },
          { name = "chain", type = "rope", body = "weight", position = [25, 6, 0] },
        ]
        vehicle = [
          { name = "a", type = "sedan", position = [0, 0, -10] },
          { name = "b", type = "sedan", position = [0, 0, 10] },
          { name = "c", type = "sedan", position = [10, 0, 0] },
        ]
        breakable = [{ name = "slab", shape.box = [1, 1, 1], position = [30, 0.5, 0], material = "brick", fracture.pieces = 4 }]
    )");
    game().teleport("slab", {{40, 0.5, 20}});
    game().command(R"({"cut": {"target": "cord"}})");
    for (const char* stray : {"c", "weight"}) game().teleport(stray, {{0, -50, 0}});
    ASSERT_TRUE(step_until([&] { return game().tick() > 60; }));
    EXPECT_THAT(game().seats(), ::testing::ElementsAre("a", "b"));
    const auto restart = [&] {
        session->close();
        session.reset();
        session = std::move(resume_all(factory).at(0));
    };
    restart();

    ASSERT_TRUE(step_until([&] { return game().data("round/ends").empty(); }));
    step_until([] { return false; }, 60);
    EXPECT_LT(distance("slab", {30, 0.5, 0}) + distance("lamp", {20, 4, 0}) + distance("weight", {25, 4, 0}), 0.1);
    const sim::EntityId again = session->world().find_entity("c").value();
    restart();
    EXPECT_THAT(game().seats(), ::testing::ElementsAre("a", "b", "c"));
    EXPECT_EQ(session->status().free_seats, 1U);
    const LogFile next(session->close().log.files.back(), protocol::LogReader::Track::kSkip);
    EXPECT_THAT(next.reader.looks().bindings,
                ::testing::Contains(protocol::LookBinding{again, {}, protocol::seat_colour(2)}));
    expect_logs_to_verify(scratch.folder());
}

TEST_F(DerbyThreaded, APlayerKeepsASeatThatIsSpawnedAgain) {
    begin();
    game().remove("a");
    session->step({});
    EXPECT_TRUE(game().reset("a") && !game().reset("nothing"));
    step_until([] { return false; }, 2);
    EXPECT_EQ(game().players().at(0).seat, "a");
    const auto id = static_cast<std::uint32_t>(session->world().find_entity("a").value());
    EXPECT_EQ(game().data("seat/" + std::to_string(id)) + game().data("seat/0"), "guest");
}

TEST_F(DerbyThreaded, NoSeatIsRespawnedInsideAParkedCar) {
    const std::array<std::string, 2> parked = {"parked 1", "parked 2"};
    for (const std::size_t blocked : {1, 2}) {
        for (const bool is_wreck : {false, true}) {
            begin("respawn_seconds = 0", pit_scene + "world.bounds = { min = [-90, -20, -90], max = [90, 90, 90] }\n");
            game().teleport("a", {{50, 0, 0}});
            game().teleport("b", {{-50, 0, 0}});
            for (std::size_t i = 0; i < blocked; ++i) game().spawn(parked[i], "a", {{0.3, 0, i == 0 ? -10.5 : 10.5}});
            session->step({});
            if (is_wreck) game().set_integer("wrecked/a", 1);
            if (!is_wreck) game().command(R"({"set_velocity": {"target": "a", "velocity": [100, 5, 0]}})");
            ASSERT_TRUE(step_until([&] { return game().find("a")->pose.position[0] < 20; }));
            EXPECT_LT(std::abs(game().find("a")->pose.position[1]), 0.2);
            step_until([] { return false; }, 30);
            for (std::size_t i = 0; i < blocked; ++i) {
                EXPECT_LT(distance(parked[i], {0.3, 0, i == 0 ? -10.5 : 10.5}), 0.1) << blocked << is_wreck;
            }
        }
    }
}

TEST_F(DerbyThreaded, CarsWithTheLongestNamesAreScoredApart) {
    std::string stem;
    while (stem.size() < 1022) stem += "é";
    const std::string arena = content::replaced(pit_scene, R"("a")", '"' + stem + "1\"");
    begin("round_seconds = 5\nrespawn_seconds = 0", content::replaced(arena, R"("b")", '"' + stem + "2\""));
    game().teleport(stem + "1", {{20, 1.5, 20}, {0, 0, 1, 0}});
    session->step({});
    EXPECT_TRUE(step_until([&] { return game().find(stem + "1")->pose.position[0] < 1; }));
    EXPECT_TRUE(step_until([&] { return game().integer("round") == 2; }));
    const auto is_score = [](const auto& item) {
        return item.first.starts_with("score/") && content::is_utf8(item.first);
    };
    EXPECT_EQ(std::ranges::count_if(session->world().structure().data(), is_score), 2);
}

TEST_F(DerbyThreaded, TheGameAnswersQueriesAndRefusesNonsense) {
    begin();
    EXPECT_EQ(game().raycast({0, 0.6, -10}, {0, 0.6, 20}, "a")->entity, "b");
    EXPECT_NEAR(game().raycast({50, 5, 0}, {50, -5, 0})->point[1], 0, 0.001);
    EXPECT_FALSE(game().raycast({50, 5, 0}, {50, 9, 0}));
    EXPECT_TRUE(game().spawn("c", "a", {{9, 0, 9}}) && game().remove("wall"));
    session->step({});
    EXPECT_THAT(game().entities(), ::testing::UnorderedElementsAre("a", "b", "c", "ground"));
    EXPECT_FALSE(game().repair("wall") || game().kick("nobody", "") || game().assign_seat(game().players()[0].id, "b"));
    const std::uint64_t before = session->context()->events->latest();
    EXPECT_FALSE(game().teleport("a", {{NAN, 0, 0}}) || game().command("{}"));
    game().broadcast(std::string(65'537, 'x'));
    EXPECT_THAT(session->context()->events->read_after(before).events,
                ::testing::ElementsAre(HasSubstr("teleport.position"), HasSubstr("refused"), HasSubstr("65536 bytes")));
    EXPECT_THAT(content::refusal_of([&] { begin("round_secs = 1"); }), HasSubstr("the nearest is round_seconds"));
    EXPECT_THAT(content::refusal_of([&] { begin("round_seconds = 0"); }), HasSubstr("rules.round_seconds: expected"));

    const GameEvent event("break", R"({"cause": {"by": "a"}, "point": [1, 2, 3], "entered": true, "body": null})");
    EXPECT_EQ(event.text("cause.by") + event.text("body") + event.text("point.9"), "a");
    EXPECT_EQ(event.vector("point")[2] + event.number("entered") + event.number("none"), 4);
}

/// Does what each client's message says.
struct Obedient : Rules {
    void on_join(Game& game, const Player& player, std::string_view token_data) override {
        game.send(player.id, "hello " + player.name + " " + std::string(token_data.substr(0, 3)));
    }
    void on_message(Game& game, const Player& player, std::string_view message) override {
        if (message == "swap") game.assign_seat(player.id, "b");
        if (message == "next") game.change_scene("next");
        if (message == "end") game.end("game over");
    }
    void on_event(Game& game, const GameEvent& event) override {
        if (event.type() == "input") game.set_integer("buttons", std::lround(event.number("buttons")));
    }
};

TEST(LocalServerThreaded, RulesTalkToAClientInC) {
    const content::Scratch scratch;
    const LocalServer server({.scene = scratch.write("pit.toml", pit_scene + "rules.name = 'obedient'"),
                              .rules = {{"obedient", [](RuleSettings&) { return std::make_unique<Obedient>(); }}}});
    const protocol::Bytes token = server.token({.player = "ann", .data = "red"});
    const std::unique_ptr<crumple_client, decltype(&crumple_client_destroy)> client(
        crumple_client_create(token.data(), token.size(), nullptr, 0, nullptr, 0), crumple_client_destroy);
    const protocol::Bytes end{'e', 'n', 'd'};
    EXPECT_EQ(crumple_client_send_message(client.get(), end.data(), end.size()), 0);
    std::string heard;
    ASSERT_TRUE(eventually([&] {
        const bool plays = crumple_client_update(client.get()) == CRUMPLE_STATUS_PLAYING;
        if (crumple_message message; crumple_client_messages(client.get(), &message, 1, sizeof message) == 1)
            heard.assign(message.bytes, message.bytes + message.size);
        return plays && !heard.empty();
    }));
    EXPECT_EQ(heard, "hello ann red");
    EXPECT_GT(crumple_client_server_speed(client.get()), 0);
    EXPECT_EQ(crumple_client_send_message(client.get(), protocol::Bytes(901).data(), 901), 0);
    EXPECT_EQ(crumple_client_send_message(client.get(), end.data(), end.size()), 1);
    EXPECT_TRUE(eventually([&] { return crumple_client_update(client.get()) == CRUMPLE_STATUS_ENDED; }));
    EXPECT_STREQ(crumple_client_end_reason(client.get()), "game over");
}

TEST(LocalServerThreaded, RulesTalkToAClientMoveItAndTakeItToAnotherScene) {
    const content::Scratch scratch;
    const std::string scene = pit_scene + "rules.name = 'obedient'\n";
    scratch.write("next.toml", content::replaced(scene, "wall", "fence"));
    const LocalServer server({.scene = scratch.write("first.toml", scene),
                              .rules = {{"obedient", [](RuleSettings&) { return std::make_unique<Obedient>(); }}},
                              .scene_folder = scratch.folder()});
    Client client(server.token({.player = "ann", .data = "red"}), {.predict = false});
    std::string heard;
    const auto until = [&](const std::function<bool()>& condition) {
        const auto listen = [&] {
            for (const auto& message : client.messages()) heard.append(message.begin(), message.end());
            return condition();
        };
        return eventually(listen, {&client});
    };
    const auto say = [&](std::string_view text) {
        return client.send_message(protocol::Bytes(text.begin(), text.end()));
    };
    const auto has_fence = [&] { return std::ranges::count(client.entities(), "fence", &Entity::name) == 1; };
    ASSERT_TRUE(until([&] { return is_playing(client) && heard == "hello ann red"; })) << heard;
    client.set_input({.buttons = 5});
    EXPECT_TRUE(until([&] { return client.data("buttons") == "5"; }));
    EXPECT_THROW(say(std::string(901, 'x')), InputError);
    EXPECT_TRUE(say(std::string(900, 'x')) && say("swap"));
    ASSERT_TRUE(until([&] { return client.seat() == 1U; })) << client.end_reason();
    say("next");
    ASSERT_TRUE(until([&] { return is_playing(client) && has_fence(); })) << client.end_reason();
    EXPECT_EQ(client.seat(), 1U);
    say("end");
    EXPECT_TRUE(until([&] { return client.end_reason() == "game over" && !server.is_running(); }));
    EXPECT_THROW(server.token({.data = std::string(129, 'x')}), InputError);
}

using HttpRulesThreaded = InProcess;

TEST_F(HttpRulesThreaded, AnyProgramCanRunTheRulesThroughCommandsAndEvents) {
    start();
    Client client = admin.join(R"({"player": "ann", "data": "cmVk"})");
    EXPECT_THAT(admin.events("?after=0", "token_data"),
                HasSubstr(R"("name": "ann", "seat": "a", "token_data": "cmVkAAAA)"));
    const Value state = admin.json("GET", "/v1/sessions/default/state?entity=wall");
    const std::string player =
        R"({"player": ")" + text_at(state.find("players")->as<Value::List>()->at(0), "player") + "\"";
    EXPECT_EQ(text_at(state.find("entities")->as<Value::List>()->at(0), "name"), "wall");

    client.send_message(protocol::Bytes{'h', 'i', '!'});
    EXPECT_THAT(admin.command(R"({"send": )" + player + R"(, "text": "yo"}})"), StartsWith("200"));
    EXPECT_TRUE(eventually([&] { return !client.messages().empty(); }, {&client}));
    EXPECT_THAT(admin.command(R"({"assign_seat": )" + player + R"(, "seat": "b"}})"), StartsWith("200"));
    EXPECT_TRUE(eventually([&] { return client.seat() == 1U; }, {&client}));
    EXPECT_THAT(admin.command(R"({"kick": {"player": "nobody"}})"), StartsWith("400"));
    EXPECT_THAT(admin.command(R"({"change_scene": {"scene": "../scenes/pit"}})"), StartsWith("400"));
    EXPECT_THAT(admin.command(R"({"kick": )" + player + R"(, "reason": "cheat"}})"), StartsWith("200"));
    EXPECT_TRUE(eventually([&] { return client.end_reason() == "cheat"; }, {&client}));
    const std::string later = admin.events("?after=" + std::to_string(*state.find("seq")->integer()), "leave");
    EXPECT_THAT(later, ::testing::AllOf(HasSubstr(R"("data": "aGkh")"), HasSubstr("leave"), Not(HasSubstr("join"))));
}

TEST_F(HttpRulesThreaded, AResetBringsBackWhatWasRemovedFromASceneWithNoRules) {
    start();
    const auto has_wall = [&] {
        return admin.call("GET", "/v1/sessions/default/state?entity=wall").find(R"("name": "wall")") !=
               std::string::npos;
    };
    for (const char* reset : {R"({"reset": {"target": "wall"}})", R"({"reset_scene": {}})"}) {
        ASSERT_TRUE(has_wall());
        ASSERT_THAT(admin.command(R"({"remove": {"target": "wall"}})"), StartsWith("200"));
        ASSERT_TRUE(eventually([&] { return !has_wall(); }));
        ASSERT_THAT(admin.command(reset), StartsWith("200"));
        EXPECT_TRUE(eventually(has_wall)) << reset;
    }
}

TEST_F(HttpRulesThreaded, ABatchRunsInOneTickOrNotAtAll) {
    start();
    const std::string first =
        R"([{"spawn": {"name": "c", "like": "a", "position": [9, 0, 0]}}, {"set_data": {"key": "k", "value": "v"}}, )";
    EXPECT_THAT(admin.command(first + R"({"drive": {"target": "d"}}])"),
                ::testing::AllOf(StartsWith("400"), HasSubstr("command 3")));
    EXPECT_THAT(admin.command(first + R"({"shot": {"from": [9, 5, 0], "to": [9, 0, 0], "by": "c", "id": 7}}])"),
                StartsWith("200"));
    const std::string events = admin.events("?after=0", R"("key": "k")");
    EXPECT_THAT(events, ::testing::AllOf(HasSubstr(R"("type": "shot", "by": "c")"), Not(HasSubstr("refused"))));
    EXPECT_EQ(events.find(R"("key": "k")"), events.rfind(R"("key": "k")"));
    EXPECT_THAT(admin.command(R"([{"reset": {"target": "a"}}, {"reset_scene": {}}, {"repair": {"target": "c"}}])"),
                HasSubstr("command 3"));
}

TEST_F(HttpRulesThreaded, DataOfAnyBytesArrivesWhole) {
    struct Copier : Rules {
        void on_event(Game& game, const GameEvent& event) override {
            if (event.type() == "data" && event.text("key") == "raw") game.set_data("copy", event.text("value"));
        }
    };
    settings.sessions.settings.rule_book["copier"] = [](RuleSettings&) { return std::make_unique<Copier>(); };
    start("rules.name = 'copier'");
    admin.command(R"({"set_data": {"key": "word", "value": "é\u0000"}})");
    // The bytes ff 00 e9.
    EXPECT_THAT(admin.command(R"({"set_data": {"key": "raw", "value_base64": "/wDp"}})"), StartsWith("200"));
    const std::string copied = R"("key": "copy", "value_base64": "/wDp"})";
    EXPECT_THAT(admin.events("?after=0", copied),
                ::testing::AllOf(HasSubstr(R"("key": "word", "value": "é\u0000"})"), HasSubstr(copied)));
    EXPECT_THAT(admin.call("GET", "/v1/sessions/default/state"),
                HasSubstr(R"("data": {"word": "é\u0000"}, "data_base64": {"copy": "/wDp", "raw": "/wDp"})"));
}

TEST_F(HttpRulesThreaded, TheStreamResumesOrReportsTheGapAndEndsWithTheSession) {
    start();
    admin.command(R"({"raycast": {"from": [0, 0.6, 0], "to": [0, 0.6, 20]}})");
    EXPECT_THAT(admin.events("?after=0", "raycast"),
                ::testing::AllOf(StartsWith(R"({"seq": 1, "tick": 0, "type": "start"})"), HasSubstr(R"("hit": "b")")));
    EXPECT_THAT(admin.events("?after=0", "raycast", "Accept: text/event-stream\r\nLast-Event-ID: 1\r\n"),
                StartsWith("id: 2\ndata: {\"seq\": 2,"));
    EXPECT_THAT(admin.events("?after=999999", "\n"), StartsWith(R"({"seq": 0, "type": "gap", "after": 999999})"));
    EXPECT_THAT(admin.call("GET", "/v1/sessions/default/events?after=x"), StartsWith("400"));

    const RawConnection stream(admin.port(), "GET /v1/sessions/default/events HTTP/1.1\r\n" + admin_header + "\r\n");
    EXPECT_EQ(stream.status(), "HTTP/1.1 200");
    admin.call("DELETE", "/v1/sessions/default");
    EXPECT_THAT(stream.receive_all(), ::testing::EndsWith("\"type\": \"end\"}\n\r\n0\r\n\r\n"));
}

TEST(EventLog, KeepsABlastForWhoeverIsReadingAndLittleOtherwise) {
    EventLog log;
    const auto append = [&](std::size_t count, std::size_t bytes_each) {
        log.append(std::vector(count, GameEvent("any", "{}")), count * (bytes_each - EventLog::kBytesOfEvent));
    };
    append(5, EventLog::kMaxBytes / 2);
    EXPECT_EQ(log.read_after(1).first, 4U);
    append(10, EventLog::kMaxBytes / 2);
    EXPECT_EQ(log.read_after(5).events.size(), 10U);
    log.append({}, 0, EventLog::Clock::now() + EventLog::kTimeToRead);
    EXPECT_EQ(log.read_after(5).first, 14U);
    append(65, EventLog::kMaxBytesWhileRead / 64);
    EXPECT_EQ(log.read_after(15).first, 17U);
}

TEST_F(HttpRulesThreaded, AClientThatFloodsTheRulesIsDismissed) {
    start();
    Client client = admin.join();
    for (int i = 0; i < 3 * protocol::GameMessage::kMaxPerSecond; ++i) client.send_message(protocol::Bytes{1});
    ASSERT_TRUE(eventually([&] { return !is_playing(client); }, {&client}));
    EXPECT_THAT(client.end_reason(), HasSubstr("120 messages"));
}

}  // namespace
}  // namespace crumple::server
