#pragma once

#include <thread>

#include <gmock/gmock.h>

#include "content/text/files.h"
#include "content/text/value.h"
#include "crumple/client.h"
#include "server/http/http_client.h"
#include "server/replay/verify.h"
#include "server/runtime/server.h"
#include "tests/content/support/scratch.h"
#include "tests/server/operating/raw_connection.h"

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

/// Every stored session that can go on, once its new log has been begun.
inline std::vector<std::unique_ptr<Session>> resume_all(
    const SessionFactory& factory, const Journal& journal = [](Severity, const JournalLine&) {}) {
    std::vector<std::unique_ptr<Session>> sessions;
    for (const std::shared_ptr<SessionContext>& context : factory.find_stored()) {
        if (Successor next = factory.succeed({context}, journal); next.session)
            sessions.push_back(std::move(next.session));
        context->disk_queue->wait();
    }
    return sessions;
}

inline constexpr const char* kAdminToken = "the secret of 100%41";
inline const std::string admin_header = std::string("Authorization: Bearer ") + kAdminToken + "\r\n";

/// An admin of a server that the test has started.
struct Admin {
    /// The status, a space and the body.
    std::string call(const std::string& method, const std::string& path, const std::string& body = "") const {
        const HttpAnswer answer = call_http({url, method, path, body, bearer, 60});
        return answer.status != 0 ? std::to_string(answer.status) + " " + answer.body : "000 {}";
    }

    std::uint16_t port() const { return static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1))); }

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
    std::string events(const std::string& query, const std::string& wanted, const std::string& headers = "") const {
        // HTTP/1.0 has no chunks.
        const RawConnection stream(port(), "GET /v1/sessions/default/events" + query +
                                               " HTTP/1.0\r\nAuthorization: Bearer " + bearer + "\r\n" + headers +
                                               "\r\n");
        for (std::string head, more; !head.ends_with("\r\n\r\n") && !(more = stream.receive(1)).empty();) head += more;
        std::string text;
        const auto deadline = protocol::steady_now() + 60s;
        for (std::string more; protocol::steady_now() < deadline && !(more = stream.receive(1 << 20)).empty();) {
            if (text.append(more).find(wanted) != std::string::npos) break;
        }
        return text;
    }

    std::string url;
    std::string bearer = kAdminToken;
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
        .api = {.admin_token = kAdminToken},
        .sessions = {
            .data_folder = scratch.folder(), .scene_folder = scratch.folder() / "scenes", .keeps_sessions = true}};
    Admin admin;
    std::optional<Server> server;
};

}  // namespace crumple::server
