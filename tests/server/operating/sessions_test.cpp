// Sessions beside one another, and the guards around them.
#include <future>
#include <list>

#include <unistd.h>

#include "content/text/text.h"
#include "server/recovery/session_store.h"
#include "server/sessions/host.h"
#include "sim/dynamics/worker_pool.h"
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
    EXPECT_EQ(admin.json("GET", "/v1/sessions/default").find("failures")->integer(), 1);
    EXPECT_EQ(admin.json("GET", "/v1/sessions/other").find("failures")->integer(), 0);

    *failures_left = 100;
    ASSERT_TRUE(eventually([&] { return admin.tick() == -1; }, {&client}));
    EXPECT_THAT(admin.call("GET", "/metrics"), HasSubstr("crumple_sessions_set_aside 1"));
    expect_logs_to_verify(scratch.folder() / "set-aside");
    open();
    EXPECT_EQ(admin.tick(), -1);
    EXPECT_GT(admin.tick("other"), 0);
}

/// Its result is used, and its frames are small, so that it neither becomes a loop nor steps over the guard page.
std::size_t recurse_without_end(std::size_t depth) {
    const volatile std::size_t deeper = depth + 1;
    return deeper == 0 ? 0 : recurse_without_end(deeper) + deeper;
}

TEST(CrashNotes, NameTheTickOfAnAbortAStackOverflowAndACrashOnASolversThread) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    // The test's second process must come to the same path.
    const std::filesystem::path file =
        std::filesystem::temp_directory_path() / ("crumple-crash-note-" + std::to_string(::getpgrp()));
    const std::function<void(Watchdog&)> on_solver_thread = [](Watchdog& watchdog) {
        watchdog.set_heavy(true);
        sim::WorkerPool pool(2, &watchdog);
        pool.for_ranges(2, 1,
                        [](std::size_t, std::size_t, int thread) { thread == 0 ? void(::pause()) : std::abort(); });
    };
    for (const auto& crash :
         {on_solver_thread, {[](Watchdog&) { std::abort(); }}, {[](Watchdog&) { recurse_without_end(0); }}}) {
        const auto tick = [&] {
            CrashNote::install();
            Watchdog watchdog(file, SIZE_MAX);
            std::thread([&] {
                const CrashNote::Scope blamed(watchdog.crash_note(), 1234);
                crash(watchdog);
            }).join();
        };
        remove(file);
        EXPECT_DEATH(tick(), "");
        EXPECT_EQ(system_disk().read_whole(file, 100), "1234\n");
    }
    remove(file);
}

TEST_F(SessionsThreaded, OneThatHasCrashedTwiceAtOnePlaceIsSetAside) {
    start();
    const SessionStore store(scratch.folder());
    for (const auto& [tick, is_twice] : {std::pair(1234, false), {9000, false}, {8950, true}}) {
        store.add_failure("default", tick);
        EXPECT_EQ(keeps_failing(store.read_failures("default")), is_twice);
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

TEST_F(SessionsThreaded, AnEmptyOneReservesTheLoadOfItsSeatsAndSaysHowManyAreFree) {
    settings.capacity.max_load = 1.3;
    settings.sessions.settings.seat_load = 0.25;
    start();
    EXPECT_THAT(create("second"), StartsWith("201"));
    EXPECT_THAT(create("third"), HasSubstr("another would need 0.50"));
    const auto free_seats = [&] { return admin.json("GET", "/v1/sessions/default").find("free_seats")->integer(); };
    EXPECT_EQ(free_seats(), 2);
    std::optional<Client> guest = admin.join();
    std::optional<Client> named = admin.join(R"({"player": "ann"})");
    EXPECT_EQ(free_seats(), 0);
    guest.reset();
    named.reset();
    EXPECT_TRUE(eventually([&] { return server->manager().status_of("default").players == 0; }));
    EXPECT_EQ(free_seats(), 1) << "a named player's is held";
}

TEST_F(SessionsThreaded, OneInAnEndlessTickCanBeDeletedAndHoldsUpNoStop) {
    std::promise<void> release;
    std::atomic<int> stuck = 0;
    on_each_tick([&, released = release.get_future().share()](Game& game) {
        if (game.tick() != 20) return;
        ++stuck;
        released.wait();
    });
    start("rules.name = 'test'");
    create("other");
    EXPECT_TRUE(eventually([&] { return stuck == 2; }));
    EXPECT_THAT(admin.call("DELETE", "/v1/sessions/default"), StartsWith("200"));
    EXPECT_EQ(admin.tick(), -1);
    EXPECT_EQ(server->shut_down().at(0).log.error, "");
    EXPECT_TRUE(server->has_stuck_threads());
    EXPECT_THAT(SessionStore(scratch.folder()).names(), ::testing::ElementsAre("other"));
    for (const std::filesystem::path& log : find_logs({scratch.folder()})) {
        const Verification result = verify_log(log);
        EXPECT_TRUE(result.ok() && !result.cut_off && result.last_tick == 20) << log;
    }
    release.set_value();
    EXPECT_TRUE(eventually([&] { return !server->has_stuck_threads(); }));
    server.reset();
}

TEST_F(SessionsThreaded, OneThatIsSlowToResumeHoldsUpNoOtherAndItsClientsWaitForIt) {
    std::promise<void> release;
    std::atomic<bool> is_slow = false;
    settings.sessions.settings.rule_book["slow"] = [&, released = release.get_future().share()](RuleSettings&) {
        if (is_slow) released.wait();
        return std::make_unique<Rules>();
    };
    start("rules.name = 'slow'");
    scratch.write("scenes/plain.toml", pit_scene);
    create("other", "plain");
    Client client = admin.join();
    settings.udp = server->udp_address();
    is_slow = true;
    open();
    EXPECT_TRUE(is_playing(admin.join("", "other")));
    EXPECT_THAT(admin.call("GET", "/healthz") + admin.call("GET", "/readyz"), Not(HasSubstr("503")));
    EXPECT_THAT(admin.call("GET", "/v1/sessions"), HasSubstr(R"("resuming": true)"));
    EXPECT_TRUE(eventually([&] { return client.statistics().resumes > 0; }, {&client}));
    release.set_value();
    EXPECT_TRUE(eventually([&] { return is_playing(client); }, {&client})) << client.end_reason();
    server.reset();
}

TEST_F(SessionsThreaded, OneThatOutgrowsItsMemoryFailsAloneAndSaysWhy) {
    const auto lines = std::make_shared<std::pair<std::mutex, std::string>>();
    settings.journal = [lines](Severity, const JournalLine& line) {
        const std::lock_guard lock(lines->first);
        lines->second += line.text;
    };
    settings.sessions.settings.memory_bytes = 2'000'000;
    std::string balls;
    std::string spawns;
    for (int i = 0; i < 100; ++i) {
        const std::string name = "name = 'ball " + std::to_string(i) + "'";
        balls += "{ " + name + ", shape.sphere = 1 },";
        spawns += "{ tick = 5, spawn = { " + name + ", like = 'ball', position = [0, 9, 0] } },";
    }
    scratch.write("scenes/heap.toml", "body = [" + balls + "]");
    scratch.write("scenes/later.toml", "body = [{ name = 'ball', shape.sphere = 1 }]\ncommand = [" + spawns + "]");
    start();
    EXPECT_THAT(create("heap", "heap"), ::testing::AllOf(StartsWith("400"), HasSubstr("pairs of bodies")));
    EXPECT_THAT(create("later", "later"), StartsWith("201"));
    EXPECT_TRUE(eventually([&] { return admin.tick("later") == -1; }));
    EXPECT_EQ(server->manager().status().failures, 2U);

    for (int i = 0; server->manager().status().failures == 2 && i < 100; ++i) {
        admin.command(R"({"set_data": {"key": ")" + std::to_string(i) + R"(", "value": ")" + std::string(60'000, 'x') +
                      "\"}}");
    }
    EXPECT_GE(server->manager().status().failures, 3U);
    server.reset();
    EXPECT_THAT(lines->second, HasSubstr("session later failed: it needs more memory than the 2 MB"));
    expect_logs_to_verify(scratch.folder());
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
        if (path == "/v1/socket") {
            EXPECT_TRUE(answer.starts_with("426") && response != nullptr) << answer;
            continue;
        }
        ASSERT_TRUE(answer.starts_with("20") && response != nullptr) << answer;
        if (const Value* json = resolved(api, *response).find("content")->find("application/json")) {
            EXPECT_EQ(keys_in(content::parse_json(answer.substr(4), path)),
                      keys_in(*resolved(api, *json->find("schema")).find("properties")));
        }
    }
}

}  // namespace
}  // namespace crumple::server
