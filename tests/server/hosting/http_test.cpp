#include <thread>

#include <gmock/gmock.h>

#include "content/scene/load_scene.h"
#include "content/text/value.h"
#include "crumple/client.h"
#include "server/http/http_client.h"
#include "server/platform/secrets.h"
#include "server/replay/verify.h"
#include "server/runtime/server.h"
#include "server/sessions/token_issuer.h"
#include "tests/content/support/scratch.h"
#include "tests/support/yard_scene.h"

namespace crumple::server {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

/// Updates the client until the condition holds. The limit is only there to end a test that has failed.
bool update_until(Client& client, const std::function<bool()>& condition) {
    for (int i = 0; i < 20'000 && !condition(); ++i) {
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
        client.update();
    }
    return condition();
}

bool joins(Client& client) {
    update_until(client, [&] { return client.status() >= ClientStatus::kPlaying; });
    return client.status() == ClientStatus::kPlaying;
}

class ThreadedHttp : public ::testing::Test {
protected:
    void start() {
        server.emplace(settings);
        server->start_session("yard",
                              content::load_scene(scratch.write("scenes/yard.toml", testing::kYardScene).string()));
        server->open();
    }

    /// The status, a space and the body.
    std::string call(const std::string& method, const std::string& path, const std::string& body = "",
                     const std::string& bearer = "secret") const {
        const HttpAnswer answer =
            call_http({"http://" + to_string(server->http_address()), method, path, body, bearer, 60});
        return std::to_string(answer.status) + " " + answer.body;
    }

    protocol::Bytes token(const std::string& body) const {
        const content::Value answer =
            content::parse_json(call("POST", "/v1/sessions/yard/tokens", body).substr(4), "answer");
        return *protocol::from_base64(*answer.find("token")->as<std::string>());
    }

    content::Scratch scratch;
    ServerSettings settings{.udp = resolve_address("127.0.0.1:0"),
                            .http = resolve_address("localhost:0"),
                            .api = {.admin_token = "secret"},
                            .capacity = {.max_sessions = 2},
                            .sessions = {.data_folder = scratch.folder(), .scene_folder = scratch.folder() / "scenes"}};
    std::optional<Server> server;
};

TEST_F(ThreadedHttp, EveryRouteUnderV1NeedsTheToken) {
    start();
    for (const char* bearer : {"secre", "secrets", "Secret"}) {
        EXPECT_THAT(call("GET", "/v1/sessions", "", bearer), StartsWith("401"));
    }
    for (const char* bearer : {"", "wrong"}) {
        for (const char* path : {"", "/yard", "/missing", "/yard/tokens", "/yard/commands", "/yard/log"}) {
            for (const char* method : {"GET", "POST", "DELETE"}) {
                EXPECT_THAT(call(method, std::string("/v1/sessions") + path, "", bearer),
                            StartsWith("401 {\"error\":"));
            }
        }
    }
    EXPECT_THAT(call("GET", "/healthz", "", ""), StartsWith("200"));
    EXPECT_THAT(call("GET", "/readyz", "", ""), StartsWith("200"));
    server->shut_down();
    EXPECT_THAT(call("GET", "/readyz"), StartsWith("503"));
}

TEST_F(ThreadedHttp, AnOpenServerGivesGuestsTokensAndNothingElse) {
    settings.api.open = true;
    start();
    EXPECT_THAT(call("POST", "/v1/sessions/yard/tokens", R"({"role": "spectator"})", ""),
                StartsWith("200 {\"token\":"));
    EXPECT_THAT(call("POST", "/v1/sessions/yard/tokens", R"({"player": "alice"})", ""), StartsWith("401"));
    EXPECT_THAT(call("POST", "/v1/sessions/yard/tokens", R"({"role": "admin"})", ""), StartsWith("400"));
    EXPECT_THAT(call("POST", "/v1/sessions/none/tokens", "", ""), StartsWith("404"));
    EXPECT_THAT(call("DELETE", "/v1/sessions/yard", "", ""), StartsWith("401"));
}

TEST_F(ThreadedHttp, SessionsComeAndGoByTheNameRules) {
    start();
    const auto create = [&](const std::string& name, const std::string& scene = "yard") {
        return call("POST", "/v1/sessions", R"({"name": ")" + name + R"(", "scene": ")" + scene + "\"}");
    };
    for (const std::string& name :
         std::vector<std::string>{"", "../up", "a b", "é", "a\\u0000", std::string(65, 'a')}) {
        EXPECT_THAT(create(name), StartsWith("400")) << name;
    }
    scratch.write("outside.toml", "");
    for (const std::string& scene : {std::string("../outside"), (scratch.folder() / "outside.toml").string()}) {
        EXPECT_THAT(create("b", scene), StartsWith("400")) << scene;
    }
    const std::string longest(64, 'Z');
    EXPECT_THAT(create("yard"), StartsWith("409"));
    EXPECT_THAT(create(longest), StartsWith("201"));
    EXPECT_THAT(create("third"), StartsWith("503"));
    EXPECT_THAT(call("GET", "/v1/sessions"), HasSubstr(longest));
    EXPECT_THAT(call("DELETE", "/v1/sessions/" + longest), StartsWith("200"));
    EXPECT_THAT(call("GET", "/v1/sessions/" + longest), StartsWith("404"));
    EXPECT_THAT(create(longest), StartsWith("201"));
}

TEST_F(ThreadedHttp, ASessionWhoseLogCannotBeMadeIsTheServersFault) {
    settings.sessions.data_folder /= "data";
    create_directory(settings.sessions.data_folder);
    start();
    remove_all(settings.sessions.data_folder);
    EXPECT_THAT(call("POST", "/v1/sessions", R"({"name": "b", "scene": "yard"})"), StartsWith("500"));
    EXPECT_THAT(call("GET", "/v1/sessions/b"), StartsWith("404"));
}

TEST_F(ThreadedHttp, BadRequestsGetJsonErrors) {
    start();
    const std::string commands = "/v1/sessions/yard/commands";
    const std::vector<std::pair<std::string, std::string>> cases = {
        {call("GET", "/nothing"), "404"},
        {call("PUT", "/v1/sessions"), "405"},
        {call("GET", "/" + std::string(HttpServer::kMaxPathBytes, 'a')), "414"},
        {call("GET", "/v1/sessions/%0a%ff"), "400"},
        {call("POST", "/v1/sessions", "{"), "400"},
        {call("POST", "/v1/sessions", "[]"), "400"},
        {call("POST", "/v1/sessions", R"({"name": 1})"), "400"},
        {call("POST", "/v1/sessions", R"({"name": "a", "scen": "derby"})"), "400"},
        {call("POST", commands, std::string(100'000, '[')), "400"},
        {call("POST", commands, R"({"repair": {"target": "nobody"}})"), "400"},
        {call("POST", commands, std::string(Api::kMaxBodyBytes + 1, ' ')), "413"},
    };
    for (const auto& [answer, status] : cases) {
        EXPECT_THAT(answer, StartsWith(status + " {\"error\":"));
    }
}

TEST_F(ThreadedHttp, ACommandReachesAClientOverUdpAndTheLogSoFarVerifies) {
    start();
    Client client(token(R"({"role": "player"})"));
    ASSERT_TRUE(joins(client)) << client.end_reason();
    const std::uint32_t crate = std::ranges::find(client.entities(), "crate", &Entity::name)->id;
    EXPECT_THAT(call("POST", "/v1/sessions/yard/commands", R"({"remove": {"target": "crate"}})"), StartsWith("200"));
    EXPECT_TRUE(update_until(client, [&] { return client.find_entity(crate) == nullptr; }));

    EXPECT_THAT(call("GET", "/v1/sessions/yard"), HasSubstr("\"players\": 1"));
    const std::string metrics = call("GET", "/metrics");
    EXPECT_THAT(metrics, HasSubstr("crumple_players{session=\"yard\"} 1"));
    EXPECT_THAT(metrics, HasSubstr("crumple_tick_duration_seconds_bucket{session=\"yard\",le=\"+Inf\"}"));
    const std::filesystem::path copy = scratch.write("copy.crlog", call("GET", "/v1/sessions/yard/log").substr(4));
    const Verification verified = verify_log(copy);
    EXPECT_TRUE(verified.ok()) << verified.problem;
    EXPECT_GT(verified.ticks(), 0);

    call("DELETE", "/v1/sessions/yard");
    update_until(client, [&] { return client.status() == ClientStatus::kEnded; });
    EXPECT_EQ(client.end_reason(), "the session has ended");
}

TEST_F(ThreadedHttp, AnOutsideIssuersTokenWorksAtOnce) {
    settings.key = protocol::random_key();
    start();
    Client client(protocol::issue_token({.protocol_id = protocol::kDefaultProtocolId,
                                         .created = unix_now(),
                                         .servers = {server->udp_address()},
                                         .user_data = {1, 2, 'y', 'a', 'r', 'd'}},
                                        *settings.key));
    EXPECT_TRUE(joins(client)) << client.end_reason();
    EXPECT_EQ(client.seat(), std::nullopt);
}

TEST_F(ThreadedHttp, AnAdminTurnsContactsOnAndALinkIsMadeWorseWhileLive) {
    start();
    Client client(token(""));
    ASSERT_TRUE(joins(client));
    EXPECT_THAT(call("POST", "/v1/sessions/yard/debug", R"({"contacts": 1})"), StartsWith("400"));
    EXPECT_THAT(call("POST", "/v1/sessions/yard/debug", R"({"contacts": true})"), StartsWith("200"));
    call("POST", "/v1/sessions/yard/commands", R"({"set_velocity": {"target": "far crate", "velocity": [20, 0, 0]}})");
    EXPECT_TRUE(update_until(client, [&] { return !client.contacts().empty(); }));
    EXPECT_THROW(client.set_conditions(-1, 0, 0), InputError);
    client.set_conditions(300, 0, 0);
    EXPECT_TRUE(update_until(client, [&] { return client.statistics().round_trip_ms > 200; }));
}

TEST_F(ThreadedHttp, OnlyARayMayNameWhoseViewItMeets) {
    start();
    const auto submit = [&](const std::string& keys) {
        return call("POST", "/v1/sessions/yard/commands", "{" + keys + "}");
    };
    const std::string ray = R"("raycast": {"from": [0, 9, 0], "to": [0, -1, 0]}, )";
    EXPECT_THAT(submit(ray + R"("seen_by": "car 1", "seen_tick": 0)"), StartsWith("200"));
    EXPECT_THAT(submit(ray + R"("seen_tick": 0)"), HasSubstr("needs seen_by"));
    EXPECT_THAT(submit(R"("repair": {"target": "car 1"}, "seen_by": "car 1")"), HasSubstr("only for a raycast"));
}

TEST_F(ThreadedHttp, DamagesACarByCommand) {
    start();
    for (const char* command :
         {R"({"burst_tyre": {"target": "car 1", "part": "wheel_1_left"}})",
          R"({"open_part": {"target": "car 1", "part": "bonnet"}})",
          R"({"remove_part": {"target": "car 1", "part": "windscreen"}})", R"({"stop_engine": {"target": "car 1"}})"}) {
        EXPECT_THAT(call("POST", "/v1/sessions/yard/commands", command), StartsWith("200")) << command;
    }
    EXPECT_THAT(call("POST", "/v1/sessions/yard/commands", R"({"stop_engine": {"target": "far crate"}})"),
                StartsWith("400"));
}

TEST_F(ThreadedHttp, ServesOverIpv6) {
    settings.http = settings.udp = resolve_address("[::1]:0");
    if (content::refusal_of([&] { const UdpLoop probe(settings.udp); }) != "accepted") {
        GTEST_SKIP() << "this machine has no IPv6 loopback";
    }
    start();
    Client client(token(""));
    EXPECT_TRUE(joins(client)) << client.end_reason();
}

TEST_F(ThreadedHttp, OnEveryInterfaceItRepliesFromTheAddressThatEachClientUsed) {
    for (const char* everywhere : {"0.0.0.0:0", "[::]:0"}) {
        settings.udp = resolve_address(everywhere);
        if (content::refusal_of([&] { const UdpLoop probe(settings.udp); }) != "accepted") continue;
        settings.key = protocol::random_key();
        // The route to a client on loopback prefers 127.0.0.1.
        settings.public_addresses = {resolve_address("127.0.0.2:0"), resolve_address("127.0.0.3:0")};
        start();
        std::vector<Client> clients;
        for (const protocol::Address& address : server->public_addresses()) {
            clients.emplace_back(issue_token({protocol::kDefaultProtocolId, *settings.key, {address}},
                                             {"yard", protocol::Role::kSpectator}, unix_now()));
            ASSERT_TRUE(joins(clients.back())) << to_string(address);
        }
        for (Client& client : clients) {
            const double joined = client.tick();
            EXPECT_TRUE(update_until(client, [&] { return client.tick() > joined + 10; }));
            EXPECT_EQ(client.statistics().resumes, 0U);
        }
    }
}

TEST_F(ThreadedHttp, ASecondServerCannotShareEitherPort) {
    start();
    ServerSettings second = settings;
    second.http = server->http_address();
    EXPECT_THAT(content::refusal_of([&] { const Server other(second); }), HasSubstr("cannot listen for HTTP"));
    second.udp = server->udp_address();
    EXPECT_THAT(content::refusal_of([&] { const Server other(second); }), HasSubstr("cannot listen for UDP"));
    for (const char* text : {"", "7777", ":7777", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:-1", "::1:7777"}) {
        EXPECT_THROW(resolve_address(text), InputError) << text;
    }
}

TEST(Secrets, AreReadAsPeopleSaveThemAndNeverQuoted) {
    const content::Scratch scratch;
    EXPECT_EQ(read_admin_token(scratch.write("token", "\xef\xbb\xbf swordfish-supper\r\n")), "swordfish-supper");
    EXPECT_THAT(content::refusal_of([&] { read_admin_token(scratch.write("short", "swordfish-lunch")); }),
                ::testing::AllOf(HasSubstr("at least 16"), ::testing::Not(HasSubstr("swordfish"))));
    EXPECT_THROW(read_admin_token(scratch.write("blank", "\n")), InputError);
    const std::string made = read_or_create_admin_token(scratch.folder() / "made");
    EXPECT_EQ(read_or_create_admin_token(scratch.folder() / "made"), made);
    using std::filesystem::perms;
    EXPECT_EQ(status(scratch.folder() / "made").permissions(), perms::owner_read | perms::owner_write);

    protocol::Key key{};
    key.fill(0x33);
    for (const std::string& text :
         {std::string(32, '3'), std::string(64, '3') + "\r\n", protocol::to_base64(key) + "\n"}) {
        EXPECT_EQ(read_key(scratch.write("key", text)), key);
    }
    for (const std::string& zeros : {std::string(32, '\0'), std::string(64, '0')}) {
        EXPECT_THAT(content::refusal_of([&] { read_key(scratch.write("key", zeros)); }),
                    ::testing::HasSubstr("all zeros"));
    }
    EXPECT_THAT(content::refusal_of([&] { read_key(scratch.write("key", "swordfish")); }),
                ::testing::AllOf(HasSubstr("32 bytes"), ::testing::Not(HasSubstr("swordfish"))));
}

}  // namespace
}  // namespace crumple::server
