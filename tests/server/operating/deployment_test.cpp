#include "server/sessions/token_issuer.h"
#include "tests/server/operating/program.h"

namespace crumple::server {
namespace {

using DeploymentThreaded = Program;
constexpr const char* kDeploy = CRUMPLE_SOURCE_DIR "/deploy/";

/// Answers as Agones's sidecar does, and notes each call.
class MockSidecar {
public:
    explicit MockSidecar(const std::string& game_port) : port_(server_.bind_to_any_port("127.0.0.1")) {
        // It is not up, then the pod has no address, then it has.
        server_.Get("/gameserver", [this, game_port](const httplib::Request&, httplib::Response& response) {
            response.status = ++asked_ == 1 ? 503 : 200;
            response.body = R"({"object_meta": {"generation": "1"}, "status": {"address": ")" +
                            std::string(asked_ == 2 ? "" : "127.0.0.1") +
                            R"(", "ports": [{"name": "http", "port": 1}, {"name": "game", "port": )" + game_port +
                            "}]}}";
        });
        const auto note = [this](const httplib::Request& request, httplib::Response& response) {
            const std::lock_guard lock(mutex_);
            calls_ += request.method + " " + request.path + " " + request.body + "\n";
            response.body = "{}";
        };
        server_.Post(".*", note).Patch(".*", note);
        thread_ = std::thread([this] { server_.listen_after_bind(); });
        eventually([this] { return server_.is_running(); });
    }
    ~MockSidecar() {
        server_.stop();
        thread_.join();
    }

    int port() const { return port_; }

    /// Waits for the call, and forgets those up to it.
    bool gets(const std::string& call) {
        return eventually([&] {
            const std::lock_guard lock(mutex_);
            const std::size_t at = calls_.find(call + "\n");
            calls_.erase(0, at == std::string::npos ? 0 : at + call.size());
            return at != std::string::npos;
        });
    }

private:
    httplib::Server server_;
    int port_;
    std::atomic<int> asked_ = 0;
    std::mutex mutex_;
    std::string calls_;
    std::thread thread_;
};

TEST_F(DeploymentThreaded, UnderAgonesItTakesItsAddressAndReportsItsLife) {
    const protocol::Address game = UdpLoop(resolve_address("127.0.0.1:0")).address();
    MockSidecar sidecar(std::to_string(game.port));
    launcher = {"/usr/bin/env", "AGONES_SDK_HTTP_PORT=" + std::to_string(sidecar.port())};
    udp = to_string(game);
    protocol::Key key{};
    key.fill('k');
    launch({"--key-file", scratch.write("key", std::string(32, 'k')), "--max-sessions", "5"});
    const std::string counter = "PATCH /v1beta1/counters/sessions ";
    ASSERT_TRUE(sidecar.gets(counter + R"({"capacity": "5"})") && sidecar.gets(counter + R"({"count": "1"})"));
    ASSERT_TRUE(sidecar.gets("POST /ready {}"));
    Client client(issue_token({protocol::kDefaultProtocolId, key, {game}}, {"default"}, unix_now()),
                  {.predict = false});
    EXPECT_TRUE(eventually([&] { return is_playing(client); }, {&client})) << "an outside issuer's token works at once";
    EXPECT_TRUE(sidecar.gets("POST /health {}"));

    wait_until_open();
    admin.call("DELETE", "/v1/sessions/default");
    EXPECT_TRUE(sidecar.gets(counter + R"({"count": "0"})") && sidecar.gets("POST /ready {}"));
    admin.call("POST", "/v1/drain");
    EXPECT_EQ(process->wait().exit_code, 0);
    EXPECT_TRUE(sidecar.gets("POST /shutdown {}"));
}

TEST_F(DeploymentThreaded, ABreakableThatThePoolRetiresIsCounted) {
    scene += "world.breaking.pool = 2";
    serve();
    const auto counts = [&](const std::string& retired) {
        const std::string line = "crumple_breakables_retired_total{session=\"default\"} " + retired + "\n";
        return admin.call("GET", "/metrics").find(line) != std::string::npos;
    };
    ASSERT_TRUE(eventually([&] { return counts("0"); }));
    admin.command(R"({"spawn": {"name": "twin", "like": "wall", "position": [-30, 1, 0]}})");
    const std::int64_t spawned = admin.tick();
    ASSERT_TRUE(eventually([&] { return admin.tick() > spawned + 1; }));
    admin.command(R"({"break_off": {"target": "wall", "group": 1}})");
    admin.command(R"({"break_off": {"target": "twin", "group": 1}})");
    EXPECT_TRUE(eventually([&] { return counts("1"); }));
}

TEST(Health, IsLostOnlyWhenEverySessionIsStuck) {
    EXPECT_TRUE(HostStatus{}.is_ticking());
    EXPECT_TRUE((HostStatus{{{.seconds_busy = 60}, {.seconds_busy = 0.01}}}.is_ticking()));
    EXPECT_FALSE((HostStatus{{{.seconds_busy = 60}}}.is_ticking()));
}

void collect_queries(const Value& value, std::vector<std::string>& queries) {
    if (const auto* list = value.as<Value::List>()) {
        for (const Value& item : *list) collect_queries(item, queries);
    } else if (const auto* table = value.as<Value::Table>()) {
        for (const auto& [key, inner] : *table) {
            key == "expr" || key == "query" ? queries.push_back(*inner.as<std::string>())
                                            : collect_queries(inner, queries);
        }
    }
}

TEST_F(DeploymentThreaded, PrometheusAcceptsTheMetricsAndAnswersEveryQueryOfTheRulesAndTheDashboard) {
    if (!std::filesystem::exists("/usr/bin/prometheus")) GTEST_SKIP() << "Debian's prometheus is not installed";
    serve();
    const std::string rules = std::string(kDeploy) + "prometheus/alerts.yml";
    const std::string metrics = scratch.write("metrics", admin.call("GET", "/metrics").substr(4));
    const auto lint =
        testing::Process({"/bin/sh", "-c", R"(promtool check metrics <"$0" 2>&1 && promtool check config "$1" 2>&1)",
                          metrics, std::string(kDeploy) + "prometheus/prometheus.yml"})
            .wait();
    EXPECT_EQ(lint.exit_code, 0) << lint.output;

    const std::string config = "{global: {scrape_interval: 200ms, scrape_timeout: 200ms}, rule_files: ['" + rules +
                               "'], scrape_configs: [{job_name: crumple, static_configs: [{targets: ['" +
                               admin.url.substr(7) + "']}]}]}";
    const std::string address = to_string(HttpServer(resolve_address("127.0.0.1:0")).address());
    const testing::Process prometheus({"/usr/bin/prometheus", "--config.file", scratch.write("prometheus.yml", config),
                                       "--log.level=error", "--storage.tsdb.path", scratch.folder() / "tsdb",
                                       "--web.listen-address", address});
    const auto finds = [&](const std::string& query) {
        const httplib::Result result =
            httplib::Client("http://" + address).Post("/api/v1/query", httplib::Params{{"query", query}});
        return result && result->status == 200 && result->body.find("\"value\"") != std::string::npos;
    };
    ASSERT_TRUE(eventually([&] { return finds("count_over_time(crumple_sessions[1m]) >= 3"); }));

    std::vector<std::string> queries;
    collect_queries(Admin{"http://" + address}.json("GET", "/api/v1/rules"), queries);
    EXPECT_GT(queries.size(), 5U);
    // An alert finds nothing while all is well, so what it compares with its threshold is asked for.
    for (std::string& query : queries)
        query.resize(std::min({query.rfind(" > "), query.rfind(" < "), query.rfind(" == "), query.size()}));
    collect_queries(
        content::parse_json(contents_of(std::string(kDeploy) + "grafana/dashboards/crumple.json"), "dashboard"),
        queries);
    EXPECT_GT(queries.size(), 20U);
    for (const std::string& query : queries) EXPECT_TRUE(finds(query)) << query;
}

}  // namespace
}  // namespace crumple::server
