#include <cmath>

#include "server/http/url.h"
#include "server/platform/usable_cores.h"
#include "server/runtime/log_upload.h"
#include "tests/server/operating/mock_server.h"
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

TEST_F(DeploymentThreaded, OnlyAStartAfterACrashSaysSo) {
    for (const auto& [signal, value] : {std::pair(SIGTERM, "0"), {SIGKILL, "0"}, {SIGTERM, "1"}, {SIGTERM, "0"}}) {
        serve();
        EXPECT_THAT(admin.call("GET", "/metrics"), HasSubstr(std::string("\ncrumple_started_after_crash ") + value));
        process->stop(signal);
    }
}

TEST(CrashAlert, FiresForAQuarterOfAnHourAfterACrashAndNotAfterARestart) {
    if (!std::filesystem::exists("/usr/bin/promtool")) GTEST_SKIP() << "Debian's prometheus is not installed";
    const content::Scratch scratch;
    const std::string test = "rule_files: ['" + std::string(kDeploy) + R"(prometheus/alerts.yml']
tests:
  - interval: 1m
    input_series:
      - { series: 'crumple_started_after_crash{instance="a"}', values: 0+0x9 1+0x30 }
      - { series: 'crumple_start_time_seconds{instance="a"}', values: 0+0x4 300+0x4 600+0x30 }
    promql_expr_test:
      - { expr: count(ALERTS), eval_time: 7m }
      - { expr: 'count(ALERTS{alertname="CrumpleCrashed", alertstate="firing"})', eval_time: 11m, exp_samples: [{ value: 1 }] }
      - { expr: count(ALERTS), eval_time: 27m }
)";
    const auto result =
        testing::Process({"/usr/bin/promtool", "test", "rules", scratch.write("test.yml", test)}).wait();
    EXPECT_EQ(result.exit_code, 0) << result.output;
}

TEST(CpuQuota, IsTheLeastOfTheProcessesGroupAndThoseAboveIt) {
    const content::Scratch root;
    root.write("proc/self/cgroup", "0::/system.slice/crumple.service\n");
    root.write("sys/fs/cgroup/system.slice/crumple.service/cpu.max", "max 100000\n");
    EXPECT_TRUE(std::isinf(cgroup_cores(root.folder())));
    root.write("sys/fs/cgroup/system.slice/crumple.service/cpu.max", "150000 100000\n");
    EXPECT_EQ(cgroup_cores(root.folder()), 1.5);
    root.write("sys/fs/cgroup/system.slice/cpu.max", "50000 100000\n");
    EXPECT_EQ(cgroup_cores(root.folder()), 0.5);
    root.write("proc/self/cgroup", "0::/\n");
    root.write("sys/fs/cgroup/cpu.max", "300000 100000\n");
    EXPECT_EQ(cgroup_cores(root.folder()), 3);
    root.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(cgroup_cores(root.folder()), 2);
}

/// The word that follows the first `key` in a file of deploy/.
std::string deploy_setting(const std::string& file, const std::string& key) {
    const std::string text = contents_of(kDeploy + file);
    const std::size_t start = std::min(text.find(key), text.size() - key.size()) + key.size();
    return text.substr(start, text.find_first_of(" \",\n", start) - start);
}

TEST(DeployFiles, AgreeWithEachOtherAndWithTheManual) {
    const auto fleet = [](const std::string& key) { return deploy_setting("agones/fleet.yaml", key); };
    EXPECT_EQ(fleet("--http=0.0.0.0:"), "8081");
    EXPECT_EQ(fleet("prometheus.io/port: \""), "8081");
    EXPECT_EQ(std::stoi(fleet("--grace-period=")), std::stoi(fleet("terminationGracePeriodSeconds: ")));
    EXPECT_EQ(fleet("--max-sessions="), fleet("capacity: "));
    EXPECT_LE(std::stoi(fleet("--max-sessions=")), std::stoi(fleet("requests: { cpu: \"")));
    EXPECT_EQ(deploy_setting("compose.yaml", "restart: "), "unless-stopped") << "on-failure stays down after a reboot";
    EXPECT_THAT(contents_of(CRUMPLE_SOURCE_DIR "/docs/guides/operating.md"),
                HasSubstr("cp \"$1\" " + deploy_setting("systemd/crumple.service", "ReadWritePaths=-") + "/\n"));
}

LogUpload upload_to(const std::string& url, const char* secret) {
    std::map<std::string, const char*> variables = {{"AWS_ACCESS_KEY_ID", "crumple\n"},
                                                    {"AWS_SECRET_ACCESS_KEY", secret}};
    return {url, [&](const char* name) { return variables[name]; }};
}

TEST(LogUploadThreaded, RefusesABadUrlAndReportsAnErrorWithoutItsDetails) {
    for (const char* url :
         {"s3://bucket", "bucket", "http://", "http:///a", "https://id:hunter2@host/a", "http://a/b?c"}) {
        EXPECT_THAT(content::refusal_of([&] { upload_to(url, "key"); }),
                    ::testing::AllOf(HasSubstr("a bucket's URL"), Not(HasSubstr("hunter2"))));
    }
    const MockServer storage([](const HttpRequest& request) {
        EXPECT_THAT(request.authorization, StartsWith("AWS4-HMAC-SHA256 Credential=crumple/"));
        return HttpResponse{403,
                            "<Error><Code>AccessDenied</Code><Detail>" + request.authorization + "</Detail></Error>"};
    });
    EXPECT_THAT(content::refusal_of([&] { upload_to(storage.url(), nullptr); }), HasSubstr("AWS_SECRET_ACCESS_KEY"));
    const content::Scratch scratch;
    EXPECT_EQ(upload_to(storage.url(), "key")(scratch.write("a.crlog", "log")), "got the status 403 \"AccessDenied\"");
}

TEST(LogUploadThreaded, MinioTakesALogWholeAndOnlyWithTheRightKey) {
    if (testing::Process({"/bin/sh", "-c", "command -v minio"}).wait().exit_code != 0) {
        GTEST_SKIP() << "minio, of conda-forge's minio-server, is not on the PATH";
    }
    const content::Scratch scratch;
    const std::string address = to_string(HttpServer(resolve_address("127.0.0.1:0")).address());
    // Its defaults would look for updates on the internet, and serve a console on every interface.
    const testing::Process minio({"/usr/bin/env", "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
                                  "MINIO_ROOT_USER=crumple", "MINIO_ROOT_PASSWORD=a/secret+key", "minio", "server",
                                  "--quiet", "--address", address, "--certs-dir", scratch.folder() / "certs",
                                  scratch.folder() / "store"});
    const auto signed_call = [&](const std::string& method, const std::string& path) {
        return call_http({.origin = "http://" + address,
                          .method = method,
                          .path = path,
                          .headers = {"x-amz-content-sha256: UNSIGNED-PAYLOAD"},
                          .signer = S3Credentials{"crumple", "a/secret+key", "us-east-1"}});
    };
    ASSERT_TRUE(eventually([&] { return signed_call("PUT", "/bucket").status == 200; }));
    std::string bytes;
    while (bytes.size() < 3'000'000) bytes += std::to_string(bytes.size()) + '\0';
    const std::filesystem::path log = scratch.write("final-1.2.crlog", bytes);
    const std::string url = "http://" + address + "/bucket/é u+1/";
    EXPECT_THAT(upload_to(url, "another key")(log), HasSubstr("SignatureDoesNotMatch"));
    EXPECT_THAT(upload_to("http://" + address + "/missing", "a/secret+key")(log), HasSubstr("NoSuchBucket"));
    EXPECT_EQ(upload_to(url, "a/secret+key")(log), "");
    EXPECT_TRUE(signed_call("GET", "/bucket/%C3%A9%20u%2B1/final-1.2.crlog").body == bytes);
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
