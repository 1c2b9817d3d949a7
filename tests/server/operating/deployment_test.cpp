#include "server/http/url.h"
#include "tests/server/operating/program.h"

namespace crumple::server {
namespace {

using DeploymentThreaded = Program;
constexpr const char* kDeploy = CRUMPLE_SOURCE_DIR "/deploy/";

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
        const std::string answer =
            Admin{"http://" + address}.call("GET", "/api/v1/query?query=" + percent_encoded(query));
        return answer.starts_with("200") && answer.find("\"value\"") != std::string::npos;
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
