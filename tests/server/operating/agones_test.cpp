#include "server/runtime/agones.h"

#include <random>

#include <fmt/core.h>

#include "server/runtime/serve_config.h"
#include "tests/server/operating/mock_server.h"
#include "tests/server/operating/program.h"

namespace crumple::server {
namespace {

/// A GameServer and its sidecar. As in Agones, the sidecar stores a change later, over whatever is there by then.
struct ModelGameServer {
    /// As deploy/agones/allocation.yaml does.
    bool allocate() {
        if ((state != "Ready" && state != "Allocated") || count >= capacity) return false;
        state = "Allocated";
        ++count;
        ++allocations;
        return true;
    }

    void store() {
        if (next_state == "Allocated") ++allocations;
        if (!next_state.empty()) state = std::exchange(next_state, {});
        capacity = std::exchange(next_capacity, std::nullopt).value_or(capacity);
        count = std::clamp(count + std::exchange(difference, 0), 0, capacity);
    }

    HttpResponse answer(const HttpRequest& request) {
        const std::map<std::string, std::string> states = {
            {"/ready", "Ready"}, {"/allocate", "Allocated"}, {"/shutdown", "Shutdown"}};
        if (states.contains(request.path)) next_state = states.at(request.path);
        health_calls += request.path == "/health" ? 1 : 0;
        if (request.method == "PATCH") {
            const Value change = content::parse_json(request.body, "the change");
            EXPECT_EQ(change.find("count"), nullptr) << "setting the count would erase reservations";
            if (change.find("capacity") != nullptr) next_capacity = std::stoi(text_at(change, "capacity"));
            const int more = change.find("countDiff") != nullptr ? std::stoi(text_at(change, "countDiff")) : 0;
            const int after = count + difference + more;
            if (more != 0 && (after < 0 || after > next_capacity.value_or(capacity))) return {400};
            difference += more;
        }
        if (request.path == "/gameserver") {
            return {
                200,
                fmt::format(R"({{"object_meta": {{"annotations": {{"agones.dev/last-allocated": "{}"}}}}, "status": {{)"
                            R"("state": "{}", {}, "counters": {{"sessions": {{"count": "{}", "capacity": "{}"}}}}}}}})",
                            allocations > 0 ? std::to_string(allocations) : "", state, place, count, capacity)};
        }
        const int room = next_capacity.value_or(capacity);
        return {200,
                fmt::format(R"({{"count": "{}", "capacity": "{}"}})", std::clamp(count + difference, 0, room), room)};
    }

    std::string place = R"("address": "", "ports": [])";
    std::string state = "Scheduled";
    int count = 0;
    int capacity = 3;
    int allocations = 0;
    int health_calls = 0;
    std::string next_state;
    std::optional<int> next_capacity;
    int difference = 0;
};

/// A server's reports, a matchmaker and the cluster, interleaved by a seed, in seconds that pass at once.
class SimulatedFleet {
public:
    explicit SimulatedFleet(unsigned seed) : random_(seed) { status_.capacity.max_sessions = 3; }

    void run(int seconds, bool has_players) {
        for (int i = 0; i < seconds; ++i) {
            now_ += 1s;
            mock_.locked([&] {
                has_players_ = has_players;
                std::erase_if(status_.sessions, [&](const SessionStatus&) { return random_() % 4 == 0; });
                for (; reserved_ > 0 && random_() % 3 != 0; --reserved_) {
                    // A matchmaker sometimes dies after it has allocated.
                    if (random_() % 30 != 0) status_.sessions.push_back({.name = std::to_string(++matches)});
                }
                meddle();
            });
            sidecar_.report(status_, now_);
            mock_.locked([&] {
                // The sidecar stores its changes twice a second.
                meddle();
                cluster.store();
                meddle();
            });
        }
    }

    ModelGameServer cluster;
    int matches = 0;
    int releases = 0;

private:
    void meddle() {
        const int held = reserved_ + static_cast<int>(status_.sessions.size());
        EXPECT_TRUE(held == 0 || cluster.state == "Allocated") << "Agones could delete a match";
        releases += std::exchange(was_allocated_, cluster.state == "Allocated") && cluster.state == "Ready" ? 1 : 0;
        if (has_players_ && random_() % 50 == 0 && cluster.allocate()) ++reserved_;
        if (random_() % 3 == 0) cluster.store();
    }

    std::mt19937 random_;
    ServerStatus status_;
    protocol::Time now_{1000s};
    int reserved_ = 0;
    bool has_players_ = false;
    bool was_allocated_ = false;
    MockServer mock_{[this](const HttpRequest& request) {
        meddle();
        return cluster.answer(request);
    }};
    AgonesSidecar sidecar_{mock_.port(), [](Severity, const JournalLine&) {}};
};

TEST(AgonesThreaded, NoAllocationIsOverwrittenAndAnUnusedServerIsReadyAgain) {
    int releases = 0;
    for (unsigned seed = 0; seed < 6 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        SimulatedFleet fleet(seed);
        fleet.run(300, true);
        fleet.run(75, false);
        EXPECT_GT(fleet.matches, 3);
        EXPECT_EQ(std::tuple(fleet.cluster.state, fleet.cluster.count, fleet.cluster.capacity),
                  std::tuple("Ready", 0, 3));
        releases += fleet.releases;
    }
    EXPECT_GT(releases, 12);
}

class AgonesReportsThreaded : public ::testing::Test {
protected:
    /// The state, count and capacity once the reports of that many seconds are stored.
    std::string after(int seconds, const std::vector<std::string>& sessions) {
        status.sessions.clear();
        for (const std::string& name : sessions) status.sessions.push_back({.name = name});
        for (int i = 0; i < seconds; ++i) {
            sidecar.report(status, now += 1s);
            mock.locked([&] { cluster.store(); });
        }
        return mock.locked([&] { return fmt::format("{} {}/{}", cluster.state, cluster.count, cluster.capacity); });
    }

    bool allocate() {
        return mock.locked([&] { return cluster.allocate(); });
    }

    ServerStatus status{{}, {.max_sessions = 4}};
    protocol::Time now{1000s};
    ModelGameServer cluster;
    MockServer mock{[this](const HttpRequest& request) { return cluster.answer(request); }};
    AgonesSidecar sidecar{mock.port(), [](Severity, const JournalLine&) {}};
};

TEST_F(AgonesReportsThreaded, TheCounterKeepsReservationsUntilTheyLapse) {
    EXPECT_EQ(after(1, {}), "Ready 0/4");
    ASSERT_TRUE(allocate() && allocate() && allocate());
    EXPECT_EQ(after(3, {"a"}), "Allocated 3/4");
    EXPECT_EQ(after(3, {"b"}), "Allocated 2/4");
    status.capacity.max_load = 0;
    EXPECT_EQ(after(3, {"b"}), "Allocated 2/2");
    status.capacity.max_load = 1e9;
    EXPECT_EQ(after(45, {}), "Allocated 1/4");
    EXPECT_EQ(after(15, {}), "Ready 0/4");
}

TEST_F(AgonesReportsThreaded, AnAllocationAtTheMomentOfReleaseKeepsItsPlace) {
    after(1, {});
    ASSERT_TRUE(allocate());
    after(1, {"a"});
    after(1, {});
    sidecar.report(status, now);
    ASSERT_EQ(mock.locked([&] { return cluster.next_capacity; }), 0);
    ASSERT_TRUE(allocate());
    mock.locked([&] { cluster.store(); });
    EXPECT_EQ(after(20, {}), "Allocated 1/4");
}

TEST_F(AgonesReportsThreaded, AMatchThatNobodyAllocatedIsProtectedAndCounted) {
    EXPECT_EQ(after(3, {"default"}), "Ready 1/4");
    EXPECT_EQ(after(3, {"default", "a"}), "Allocated 2/4");
}

TEST_F(AgonesReportsThreaded, TokensNameTheNodesExternalIpAddress) {
    const auto chosen = [&](const std::string& addresses) {
        mock.locked([&] {
            cluster.place = R"("ports": [{"name": "http", "port": 1}, {"name": "game", "port": 7100}], )" + addresses;
        });
        const std::optional<protocol::Address> address = sidecar.public_address();
        return address ? to_string(*address) : "none";
    };
    EXPECT_EQ(chosen(R"("address": "")"), "none");
    EXPECT_EQ(chosen(R"("address": "localhost", "addresses": [{"type": "InternalIP", "address": "10.0.0.5"},
        {"type": "ExternalIP", "address": "2001:db8::5"}, {"type": "ExternalIP", "address": "192.0.2.5"}])"),
              "192.0.2.5:7100");
    EXPECT_EQ(chosen(R"("address": "localhost", "addresses": [{"type": "PodIP", "address": "10.1.0.9"}])"),
              "127.0.0.1:7100");
}

TEST(AgonesConfig, LeavesTheSidecarItsPortAndHasAPodsGracePeriod) {
    const auto completed = [](std::map<std::string, const char*> variables) {
        ServeConfig config;
        Options options;
        config.declare(options);
        config.complete([&](const char* name) { return variables[name]; });
        return std::pair<int, double>(config.server.http->port, config.grace_seconds);
    };
    EXPECT_EQ(completed({}), std::pair(8080, 0.0));
    EXPECT_EQ(completed({{"AGONES_SDK_HTTP_PORT", "9358"}, {"CRUMPLE_HTTP", "0.0.0.0:8080"}}), std::pair(8081, 30.0));
    EXPECT_EQ(
        completed({{"AGONES_SDK_HTTP_PORT", "9358"}, {"CRUMPLE_HTTP", "0.0.0.0:90"}, {"CRUMPLE_GRACE_PERIOD", "0"}}),
        std::pair(90, 0.0));
}

class PodThreaded : public Program {
protected:
    void start_pod(const std::vector<std::string>& flags) {
        const protocol::Address game = UdpLoop(resolve_address("127.0.0.1:0")).address();
        udp = to_string(game);
        sidecar.locked(
            [&] { cluster.place = fmt::format(R"("address": "127.0.0.1", "ports": [{{"port": {}}}])", game.port); });
        launcher = {"/usr/bin/env",
                    "AGONES_SDK_HTTP_PORT=" + std::to_string(sidecar.port()),
                    "AWS_ACCESS_KEY_ID=id",
                    "AWS_SECRET_ACCESS_KEY=key",
                    "CRUMPLE_LOG_UPLOAD=" + storage.url() + "/logs",
                    "CRUMPLE_NO_RESUME=true"};
        serve(flags);
        ASSERT_TRUE(reaches("Ready"));
    }

    bool reaches(const std::string& state) {
        return eventually(
            [&] { return sidecar.locked([&] { return cluster.state == state && cluster.health_calls > 0; }); });
    }

    ModelGameServer cluster;
    int requests = 0;
    MockServer sidecar{[this](const HttpRequest& request) {
        // It is not up at first.
        HttpResponse response = ++requests == 1 ? HttpResponse{503} : cluster.answer(request);
        cluster.store();
        return response;
    }};
    content::Scratch bucket;
    int refusals_left = 0;
    MockServer storage{[this](const HttpRequest& request) {
        if (refusals_left-- > 0) return HttpResponse{503};
        bucket.write(request.path.substr(1), request.body);
        return HttpResponse{};
    }};
};

TEST_F(PodThreaded, TheExampleMatchmakersPlayerPlaysThroughSigtermAndTheLogIsUploaded) {
    start_pod({"--scenes", scratch.folder(), "--token-lifetime", "5", "--grace-period", "300"});
    admin.call("DELETE", "/v1/sessions/default");
    int asked = 0;
    const MockServer api([&](const HttpRequest& request) {
        EXPECT_EQ(request.path, "/apis/allocation.agones.dev/v1/namespaces/default/gameserverallocations");
        const bool has_room = ++asked > 1 && sidecar.locked([&] { return cluster.allocate(); });
        return HttpResponse{201, has_room ? R"({"status": {"state": "Allocated", "gameServerName": "pod",
                                                "addresses": [{"type": "PodIP", "address": "127.0.0.1"}]}})"
                                          : R"({"status": {"state": "UnAllocated"}})"};
    });
    const testing::Process::Result made =
        testing::Process({"/usr/bin/python3", std::string(CRUMPLE_SOURCE_DIR) + "/examples/matchmaker.py", "--cluster",
                          api.url(), "--account", scratch.folder(), "--admin-token-file", scratch.folder() / "token",
                          "--http-port", std::to_string(admin.port()), "--scene", "pit", "alice"})
            .wait();
    ASSERT_EQ(made.exit_code, 0);
    const Value match = content::parse_json(made.output, "the match");
    Client client(*protocol::from_base64(text_at(*match.find("tokens"), "alice")), {.predict = false});
    ASSERT_TRUE(eventually([&] { return is_playing(client); }, {&client}));

    process->signal(SIGTERM);
    ASSERT_TRUE(eventually([&] { return admin.call("GET", "/readyz").starts_with("503"); }, {&client}));
    const double signalled = client.tick();
    EXPECT_TRUE(eventually([&] { return client.tick() > signalled + 30; }, {&client}));
    ASSERT_TRUE(
        eventually([&] { return storage.locked([&] { return exists(bucket.folder() / "logs"); }); }, {&client}));
    storage.locked([&] { refusals_left = 2; });
    admin.call("DELETE", "/v1/sessions/" + text_at(match, "session"));
    EXPECT_EQ(process->wait().exit_code, 0);
    EXPECT_TRUE(reaches("Shutdown"));
    EXPECT_EQ(find_logs({bucket.folder()}).size(), 2U);
    expect_logs_to_verify(bucket.folder());
}

TEST_F(PodThreaded, AMatchThatOutlastsTheGracePeriodIsEndedAndALogThatStaysBehindIsAFailure) {
    storage.locked([&] { refusals_left = 1000; });
    start_pod({"--grace-period", "1.5"});
    Client client = admin.join();
    process->signal(SIGTERM);
    EXPECT_TRUE(eventually([&] { return !is_playing(client); }, {&client}));
    EXPECT_EQ(client.end_reason(), "the server is shutting down");
    EXPECT_EQ(process->wait().exit_code, 1);
    expect_logs_to_verify(data);
}

}  // namespace
}  // namespace crumple::server
