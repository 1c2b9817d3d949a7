// Sessions beside one another, and the guards around them.
#include <future>
#include <list>

#include "content/text/text.h"
#include "server/recovery/crash_note.h"
#include "server/recovery/session_store.h"
#include "server/sessions/host.h"
#include "tests/server/operating/support.h"
#include "tests/support/scripted_world.h"

namespace crumple::server {
namespace {

using SessionsThreaded = InProcess;

TEST_F(SessionsThreaded, AStuckSessionHoldsUpNoOtherAndThenTellsItsClientsOfTheLostTime) {
    std::promise<void> release;
    on_each_tick([released = release.get_future().share()](Game& game) {
        if (game.data("stick") == "now") released.wait();
    });
    start("rules.name = 'test'");
    create("other");
    Client stuck = admin.join();
    admin.command(R"({"set_data": {"key": "stick", "value": "now"}})");
    Client free = admin.join("", "other");
    const double joined = free.tick();
    EXPECT_TRUE(eventually([&] { return free.tick() > joined + 90; }, {&stuck, &free}));
    const std::int64_t stuck_at = admin.tick();
    EXPECT_THAT(admin.call("GET", "/healthz"), StartsWith("200"));
    EXPECT_EQ(admin.tick(), stuck_at);
    release.set_value();
    EXPECT_TRUE(eventually([&] { return stuck.server_speed() < 0.6; }, {&stuck, &free}));
    EXPECT_GT(server->manager().status_of("default").seconds_lost, 1);
    EXPECT_TRUE(eventually([&] { return admin.tick() > stuck_at; }));
}

TEST(Status, IsNoOlderDuringATickThanJustBeforeIt) {
    const content::Scratch scratch;
    const auto never_return = [](const std::function<void()>&, const std::function<void()>&) {};
    Host host(
        {protocol::kDefaultProtocolId, protocol::random_key(), {resolve_address("127.0.0.1:7777")}},
        [](const protocol::Address&, protocol::ByteView) {}, [](Severity, const std::string&) {}, {},
        {.offload = never_return});
    host.add(std::make_unique<Session>("default", testing::load_text(pit_scene).scene,
                                       RecorderOptions::offline(scratch.folder() / "pit.crlog"), SessionSettings{}));
    host.find("default")->step({});
    EXPECT_EQ(host.status().sessions.at(0).tick, 1U);
    host.update(protocol::Time{} + 1s, 0);
    ASSERT_EQ(host.find("default"), nullptr);
    EXPECT_EQ(host.status().sessions.at(0).tick, 1U);
}

TEST_F(SessionsThreaded, OneThatFailsResumesWithItsClientAndOneThatFailsTwiceIsSetAside) {
    const auto failures_left = std::make_shared<std::atomic<int>>(0);
    on_each_tick([=](Game& game) {
        if (game.data("frail") == "yes" && *failures_left > 0) {
            --*failures_left;
            throw std::logic_error("a bug");
        }
    });
    start("rules.name = 'test'");
    create("other");
    Client client = admin.join();
    admin.command(R"({"set_data": {"key": "frail", "value": "yes"}})");
    ASSERT_TRUE(eventually([&] { return client.data("frail") == "yes"; }, {&client}));
    *failures_left = 1;
    ASSERT_TRUE(eventually([&] { return client.statistics().resumes > 0 && is_playing(client); }, {&client}));
    EXPECT_EQ(client.data("frail"), "yes");
    EXPECT_EQ(client.seat(), 0U);

    *failures_left = 100;
    ASSERT_TRUE(eventually([&] { return admin.tick() == -1; }, {&client}));
    EXPECT_THAT(admin.call("GET", "/metrics"), HasSubstr("crumple_sessions_set_aside 1"));
    expect_logs_to_verify(scratch.folder() / "set-aside");
    open();
    EXPECT_EQ(admin.tick(), -1);
    EXPECT_GT(admin.tick("other"), 0);
}

TEST_F(SessionsThreaded, ACrashIsBlamedOnTheSessionThatWasTicking) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const std::filesystem::path file = std::filesystem::temp_directory_path() / "crumple-crash-note-test";
    const auto crash = [&] {
        CrashNote::install();
        const CrashNote note(file, 1234);
        std::abort();
    };
    remove(file);
    EXPECT_EXIT(crash(), ::testing::KilledBySignal(SIGABRT), "");
    EXPECT_THAT(CrashNote::read(file), ::testing::ElementsAre(1234));
    remove(file);

    start();
    const SessionStore store(scratch.folder());
    for (const auto& [tick, is_twice] : {std::pair(1234, false), {9000, false}, {8950, true}}) {
        CrashNote::add(store.failure_file("default"), tick);
        EXPECT_EQ(store.keeps_failing("default"), is_twice);
    }
    create("other");
    open();
    EXPECT_EQ(admin.tick(), -1);
    EXPECT_GE(admin.tick("other"), 0);
}

TEST_F(SessionsThreaded, WithoutHeadroomANewOneIsRefused) {
    settings.capacity.max_load = 1e-6;
    start();
    ASSERT_TRUE(eventually([&] { return admin.tick() > 1; }));
    EXPECT_THAT(create("second"), StartsWith(R"(503 {"error": "the server has no headroom)"));
    admin.call("DELETE", "/v1/sessions/default");
    EXPECT_THAT(create("second"), StartsWith("201"));
}

TEST_F(SessionsThreaded, EmptyOnesTimeOutAndADrainWaitsForThePlayers) {
    settings.capacity.idle_timeout = 0.2;
    settings.token_lifetime_seconds = 2;
    start();
    create("empty");
    EXPECT_TRUE(eventually([&] { return admin.tick("empty") == -1; }));
    std::optional<Client> client = admin.join();
    EXPECT_THAT(admin.call("POST", "/v1/drain"), StartsWith("200"));
    EXPECT_THAT(create("late"), StartsWith("503"));
    EXPECT_THAT(admin.call("GET", "/readyz"), StartsWith("503"));
    const std::int64_t drained_at = admin.tick();
    EXPECT_TRUE(eventually([&] { return admin.tick() > drained_at + 150; }, {&*client}));
    client.reset();
    EXPECT_TRUE(eventually([&] { return server->manager().is_drained(); }));
    EXPECT_THAT(SessionStore(scratch.folder()).names(), ::testing::IsEmpty());
}

using GuardsThreaded = InProcess;

TEST_F(GuardsThreaded, EventStreamsCommandsAndGuestsHaveLimits) {
    settings.api.guest_rate = 1;
    start();
    std::list<RawConnection> streams;
    const std::string follow = "GET /v1/sessions/default/events HTTP/1.1\r\n" + admin_header + "\r\n";
    while (std::ssize(streams) < Api::kMaxEventStreams)
        ASSERT_EQ(streams.emplace_back(admin.port(), follow).status(), "HTTP/1.1 200");
    EXPECT_EQ(RawConnection(admin.port(), follow).status(), "HTTP/1.1 429");
    streams.clear();
    EXPECT_TRUE(eventually([&] { return RawConnection(admin.port(), follow).status() == "HTTP/1.1 200"; }));

    const Admin guest{admin.url, "wrong"};
    EXPECT_THAT(guest.call("GET", "/v1/sessions"), StartsWith("401"));
    EXPECT_TRUE(eventually([&] { return guest.call("GET", "/v1/sessions").starts_with("429"); }));
    EXPECT_THAT(admin.call("GET", "/v1/sessions"), StartsWith("200"));
    EXPECT_THAT(guest.call("GET", "/readyz"), StartsWith("200"));

    std::size_t taken = 0;
    server->manager().with_session("default", [&](Session& session) {
        while (session.submit({sim::SetData{"key", "value"}})) ++taken;
    });
    EXPECT_EQ(taken, Session::kMaxQueuedCommands);
}

TEST_F(GuardsThreaded, ARequestGivesUpOnAStuckSessionAndIsNotAppliedLater) {
    std::promise<void> release;
    std::atomic<bool> is_stuck = false;
    std::atomic<bool> was_applied = false;
    on_each_tick([&, released = release.get_future().share()](Game& game) {
        is_stuck = true;
        released.wait();
        was_applied = was_applied || game.data("late") == "yes";
    });
    start("rules.name = 'test'");
    EXPECT_TRUE(eventually([&] { return is_stuck.load(); }));
    EXPECT_THAT(admin.command(R"({"set_data": {"key": "late", "value": "yes"}})"), StartsWith("503"));
    release.set_value();
    EXPECT_TRUE(eventually([&] { return admin.tick() > 30; }));
    server.reset();
    EXPECT_FALSE(was_applied);
}

const Value& resolved(const Value& document, const Value& value) {
    const Value* target = value.find("$ref") != nullptr ? &document : &value;
    if (target == &document) {
        for (const auto& part : std::filesystem::path(text_at(value, "$ref").substr(2)))
            target = target->find(part.string());
    }
    return *target;
}

std::set<std::string> keys_in(const Value& object) {
    std::set<std::string> keys;
    for (const Value::Member& member : *object.as<Value::Table>()) keys.insert(member.key);
    return keys;
}

TEST_F(GuardsThreaded, TheOpenApiFileHasEveryRouteAndWhatItAnswers) {
    start();
    const Value api = content::parse_json(contents_of(CRUMPLE_SOURCE_DIR "/docs/openapi.json"), "openapi.json");
    std::size_t operations = 0;
    for (const Value::Member& path : *api.find("paths")->as<Value::Table>()) {
        operations += keys_in(path.value).size() - keys_in(path.value).count("parameters");
    }
    EXPECT_EQ(operations, Api::routes().size());
    for (const Api::Route& route : Api::routes()) {
        SCOPED_TRACE(route.path);
        const Value* item = api.find("paths")->find(route.path);
        const Value* operation = item != nullptr ? item->find(content::lower_case(route.method)) : nullptr;
        ASSERT_NE(operation, nullptr);
        const std::string method(route.method);
        const std::string path = content::replaced(std::string(route.path), "{name}", "default");
        EXPECT_EQ(Admin({admin.url, "wrong"}).call(method, path).starts_with("401"),
                  operation->find("responses")->find("401") != nullptr);
        if (path.ends_with("events")) continue;
        const std::map<std::string, std::string> bodies = {{"sessions", R"({"name": "b", "scene": "pit"})"},
                                                           {"commands", R"({"repair": {"target": "a"}})"},
                                                           {"debug", "{}"}};
        const auto body = bodies.find(path.substr(path.rfind('/') + 1));
        const std::string answer =
            admin.call(method, path, method == "POST" && body != bodies.end() ? body->second : "");
        const Value* response = operation->find("responses")->find(answer.substr(0, 3));
        ASSERT_TRUE(answer.starts_with("20") && response != nullptr) << answer;
        if (const Value* json = resolved(api, *response).find("content")->find("application/json")) {
            EXPECT_EQ(keys_in(content::parse_json(answer.substr(4), path)),
                      keys_in(*resolved(api, *json->find("schema")).find("properties")));
        }
    }
}

}  // namespace
}  // namespace crumple::server
