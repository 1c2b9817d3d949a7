#pragma once

#include <thread>

#include <gmock/gmock.h>
#include <httplib.h>

#include "content/text/files.h"
#include "content/text/value.h"
#include "crumple/client.h"
#include "server/replay/verify.h"
#include "server/runtime/server.h"
#include "tests/content/support/scratch.h"

namespace crumple::server {

using namespace std::chrono_literals;
using content::Value;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// Two cars and a small wall.
inline const std::string pit_scene = R"(
body = [{ name = "ground", motion = "static", shape.box = [400, 1, 400], position = [0, -0.5, 0] }]
vehicle = [
  { name = "a", type = "sedan", position = [0, 0, -10] },
  { name = "b", type = "sedan", position = [0, 0, 10], rotation = [0, 180, 0] },
]
breakable = [
  { name = "wall", shape.box = [3, 2, 0.3], position = [30, 1, 0], material = "brick", anchor = "bottom", fracture.pieces = 8 },
]
)";

/// Keeps the clients going until the condition holds. The limit is only there to end a test that has failed.
inline bool eventually(const std::function<bool()>& condition, const std::vector<Client*>& clients = {}) {
    for (const auto deadline = protocol::steady_now() + 90s; protocol::steady_now() < deadline;) {
        for (Client* client : clients) client->update();
        if (condition()) return true;
        std::this_thread::sleep_for(15ms);
    }
    return false;
}

inline bool is_playing(const Client& client) { return client.status() == ClientStatus::kPlaying; }
inline std::string contents_of(const std::filesystem::path& file) { return content::read_file(file, 64 << 20); }
inline const std::string& text_at(const Value& json, std::string_view key) {
    return *json.find(key)->as<std::string>();
}

inline void expect_logs_to_verify(const std::filesystem::path& folder) {
    for (const std::filesystem::path& log : find_logs({folder})) {
        const Verification result = verify_log(log);
        EXPECT_TRUE(result.ok()) << log << " " << result.problem;
    }
}

/// An admin of a server that the test has started, whose token is "secret".
struct Admin {
    httplib::Client http() const {
        httplib::Client client(url);
        client.set_read_timeout(60);
        client.set_bearer_token_auth(bearer);
        return client;
    }

    /// The status, a space and the body.
    std::string call(const std::string& method, const std::string& path, const std::string& body = "") const {
        httplib::Request request;
        request.method = method;
        request.path = path;
        request.body = body;
        const httplib::Result result = http().send(request);
        return result ? std::to_string(result->status) + " " + result->body : "000 {}";
    }

    Value json(const std::string& method, const std::string& path, const std::string& body = "") const {
        return content::parse_json(call(method, path, body).substr(4), path);
    }

    std::string command(const std::string& body) const { return call("POST", "/v1/sessions/default/commands", body); }

    std::int64_t tick(const std::string& session = "default") const {
        const Value status = json("GET", "/v1/sessions/" + session);
        return status.find("tick") != nullptr ? *status.find("tick")->integer() : -1;
    }

    Client join(const std::string& body = "", const std::string& session = "default") const {
        const Value answer = json("POST", "/v1/sessions/" + session + "/tokens", body);
        Client client(*protocol::from_base64(text_at(answer, "token")), {.simulate_cloth = false, .predict = false});
        EXPECT_TRUE(eventually([&] { return is_playing(client); }, {&client})) << client.end_reason();
        return client;
    }

    /// The stream up to where it has `wanted`, or ends.
    std::string events(const std::string& query, const std::string& wanted,
                       const httplib::Headers& headers = {}) const {
        std::string text;
        const auto deadline = protocol::steady_now() + 60s;
        http().Get("/v1/sessions/default/events" + query, headers, [&](const char* bytes, std::size_t size) {
            return text.append(bytes, size).find(wanted) == std::string::npos && protocol::steady_now() < deadline;
        });
        return text;
    }

    std::string url;
    std::string bearer = "secret";
};

/// A server in the test's own process, with the pit as its session "default".
class InProcess : public ::testing::Test {
protected:
    void open() {
        server.emplace(settings);
        server->open();
        admin.url = "http://" + to_string(server->http_address());
    }

    void start(const std::string& rules = "") {
        scratch.write("scenes/pit.toml", pit_scene + rules);
        open();
        ASSERT_THAT(create("default"), StartsWith("201"));
    }

    std::string create(const std::string& name, const std::string& scene = "pit") const {
        return admin.call("POST", "/v1/sessions", R"({"name": ")" + name + R"(", "scene": ")" + scene + "\"}");
    }

    /// Rules that do nothing but this, each tick. A scene names them with `rules.name = "test"`.
    void on_each_tick(const std::function<void(Game&)>& action) {
        struct EachTick : Rules {
            void on_tick(Game& game) override { call(game); }
            std::function<void(Game&)> call;
        };
        settings.sessions.settings.rule_book["test"] = [action](RuleSettings&) {
            auto rules = std::make_unique<EachTick>();
            rules->call = action;
            return rules;
        };
    }

    content::Scratch scratch;
    ServerSettings settings{
        .udp = resolve_address("127.0.0.1:0"),
        .http = resolve_address("127.0.0.1:0"),
        .api = {.admin_token = "secret"},
        .sessions = {
            .data_folder = scratch.folder(), .scene_folder = scratch.folder() / "scenes", .keeps_sessions = true}};
    Admin admin;
    std::optional<Server> server;
};

}  // namespace crumple::server
