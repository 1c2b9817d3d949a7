// What a browser asks for before it opens a socket: the page, the lobby and a token.
#include "server/http/url.h"
#include "tests/server/operating/program.h"

namespace crumple::server {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;

/// The whole answer, with its head.
std::string ask(const Admin& server, const std::string& line, const std::string& headers = "",
                const std::string& body = "") {
    return RawConnection(server.port(), line + " HTTP/1.1\r\nContent-Length: " + std::to_string(body.size()) + "\r\n" +
                                            headers + "\r\n" + body)
        .receive_all();
}

auto has_status(int status) { return StartsWith("HTTP/1.1 " + std::to_string(status)); }
auto has_header(const std::string& line) { return HasSubstr("\r\n" + line + "\r\n"); }
auto has_body(const std::string& body) { return EndsWith("\r\n\r\n" + body); }

class PageThreaded : public InProcess {
protected:
    PageThreaded() { settings.api.web_folder = scratch.folder() / "web"; }
};

TEST_F(PageThreaded, SaysHowToGetThePageUntilItIsBuilt) {
    open();
    EXPECT_THAT(ask(admin, "GET /play/"), AllOf(has_status(404), has_header("Content-Type: text/plain; charset=utf-8"),
                                                HasSubstr("./dev web"), HasSubstr("--web")));
    scratch.write("web/index.html", "<p>");
    EXPECT_THAT(ask(admin, "GET /play/?session=final"),
                AllOf(has_status(200), has_header("Content-Type: text/html; charset=utf-8"),
                      has_header("Cache-Control: no-cache"), has_header("X-Content-Type-Options: nosniff"),
                      has_header("Content-Security-Policy: default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
                                 "img-src 'self' blob: data:; connect-src 'self'; object-src 'none'; base-uri 'none'"),
                      has_body("<p>")));
    EXPECT_THAT(ask(admin, "HEAD /play/"), AllOf(has_header("Content-Length: 3"), has_body("")));
    EXPECT_THAT(ask(admin, "POST /play/"), has_status(405));
    EXPECT_THAT(ask(admin, "GET /"), AllOf(has_status(302), has_header("Location: play/")));
    EXPECT_THAT(ask(admin, "GET /play?b=%0D%0Ax&a=1"), has_header("Location: play/?b=%0D%0Ax&a=1"));
}

TEST_F(PageThreaded, ServesEachAssetAsItsTypeInTheBestEncodingThatIsAccepted) {
    scratch.write("web/index.html", "<p>");
    const std::string large(700'000, 'w');
    scratch.write("web/assets/a-1.wasm", large);
    scratch.write("web/assets/a-1.wasm.gz", "gzip");
    scratch.write("web/assets/a-1.wasm.br", "br");
    open();
    for (const auto& [accepted, coding] : std::map<std::string, std::string>{{"gzip, deflate, br, zstd", "br"},
                                                                             {"GZIP", "gzip"},
                                                                             {"br;q=0, gzip ; q=0.5", "gzip"},
                                                                             {"br;q=0.000,gzip;q=0", ""},
                                                                             {"brotli, x-gzip2,,", ""},
                                                                             {"", ""}}) {
        const std::string answer = ask(admin, "GET /play/assets/a-1.wasm", "Accept-Encoding: " + accepted + "\r\n");
        const std::string head = answer.substr(0, answer.find("\r\n\r\n") + 4);
        EXPECT_TRUE(answer.substr(head.size()) == (coding.empty() ? large : coding)) << accepted;
        EXPECT_EQ(head.find("Content-Encoding: " + coding) == std::string::npos, coding.empty()) << accepted;
        EXPECT_THAT(head, AllOf(has_header("Content-Type: application/wasm"), has_header("Vary: Accept-Encoding"),
                                HasSubstr("immutable")));
    }
    for (const auto& [ending, type] :
         {std::pair("js", "text/javascript"), {"css", "text/css"}, {"svg", "image/svg+xml"}}) {
        const std::string name = std::string("assets/b-2.") + ending;
        scratch.write("web/" + name, "plain");
        EXPECT_THAT(ask(admin, "GET /play/" + name, "Accept-Encoding: br\r\n"),
                    AllOf(HasSubstr(std::string("Content-Type: ") + type), has_body("plain")));
    }
    EXPECT_THAT(ask(admin, "GET /play/assets/gone-3.js"), AllOf(has_status(404), Not(HasSubstr("immutable"))));
}

TEST_F(PageThreaded, NoPathLeavesTheFolder) {
    scratch.write("web/index.html", "<p>");
    scratch.write("web/assets/a.js", "a");
    scratch.write("web/.hidden", "secret");
    const std::string secret = scratch.write("web-private/key", "secret");
    for (const char* link : {"web/link", "web/index.html.gz"}) {
        std::filesystem::create_symlink(secret, scratch.folder() / link);
    }
    std::filesystem::create_directory_symlink(scratch.folder(), scratch.folder() / "web/up");
    open();
    for (const std::string& path :
         std::vector<std::string>{"../web-private/key", "%2e%2e%2fweb-private/key", "assets/../../web-private/key",
                                  "..%5cweb-private%5ckey", percent_encoded(secret), "link", "up/web-private/key",
                                  ".hidden", "assets", "assets/", "index.html%00.js", "%ff", std::string(400, 'a')}) {
        EXPECT_THAT(ask(admin, "GET /play/" + path), AllOf(has_status(404), Not(HasSubstr("secret")))) << path;
    }
    EXPECT_THAT(ask(admin, "GET /play/", "Accept-Encoding: gzip\r\n"), has_body("<p>"));
}

TEST_F(PageThreaded, AClosedServerHasNoLobbyAndAnswersNoOtherOrigin) {
    start();
    for (const char* line : {"GET /v1/lobby", "OPTIONS /v1/lobby", "POST /v1/sessions/default/tokens",
                             "OPTIONS /v1/sessions/default/tokens"}) {
        EXPECT_THAT(ask(admin, line), AllOf(has_status(401), Not(HasSubstr("Access-Control")))) << line;
    }
}

TEST_F(PageThreaded, OnlyTheLobbyAndTokensAnswerOtherOriginsAndDoSoInErrorsToo) {
    settings.api.open = true;
    settings.api.guest_rate = 10;
    start();
    const auto is_shared = has_header("Access-Control-Allow-Origin: *");
    const std::string tokens = " /v1/sessions/default/tokens";
    EXPECT_THAT(ask(admin, "OPTIONS" + tokens),
                AllOf(has_status(204), is_shared, has_header("Access-Control-Allow-Methods: POST"),
                      has_header("Access-Control-Allow-Headers: Content-Type")));
    EXPECT_THAT(ask(admin, "OPTIONS /v1/lobby"), AllOf(has_status(204), is_shared));
    EXPECT_THAT(ask(admin, "GET /v1/lobby"), AllOf(has_status(200), is_shared));
    EXPECT_THAT(ask(admin, "POST" + tokens), AllOf(has_status(200), is_shared));
    EXPECT_THAT(ask(admin, "POST" + tokens, "", "{"), AllOf(has_status(400), is_shared));
    EXPECT_THAT(ask(admin, "POST" + tokens, "", std::string(5000, ' ')), AllOf(has_status(413), is_shared));
    EXPECT_THAT(ask(admin, "POST /v1/sessions/none/tokens"), AllOf(has_status(404), is_shared));
    EXPECT_THAT(ask(admin, "GET" + tokens), AllOf(has_status(405), is_shared));
    for (const Api::Route& route : Api::routes()) {
        if (route.path == "/v1/lobby" || route.path.ends_with("/tokens")) continue;
        for (const std::string_view method : {route.method, std::string_view("OPTIONS")}) {
            EXPECT_THAT(ask(admin, std::string(method) + " " + std::string(route.path)),
                        Not(HasSubstr("Access-Control")));
        }
    }
    EXPECT_THAT(ask(admin, "GET /v1/sessions", admin_header), AllOf(has_status(200), Not(HasSubstr("Access-Control"))));
    std::string answer;
    for (int i = 0; i < 5000 && !answer.starts_with("HTTP/1.1 429"); ++i) answer = ask(admin, "GET /v1/lobby");
    EXPECT_THAT(answer, AllOf(has_status(429), is_shared));
}

using LobbyThreaded = Program;

TEST_F(LobbyThreaded, ListsTheDefaultSessionAndThoseThatAskThroughAChangeOfSceneAndARestart) {
    scratch.write("scenes/ring.toml", pit_scene);
    scratch.write("scenes/bowl.toml", pit_scene);
    scratch.write("web/index.html", "<p>");
    const std::vector<std::string> flags = {
        "--open", "--max-load", "9", "--scenes", scratch.folder() / "scenes", "--web", scratch.folder() / "web"};
    serve(flags);
    EXPECT_EQ(process->read_line(), "play at " + admin.url + "/play/\n");
    const auto create = [&](const std::string& fields) {
        return admin.call("POST", "/v1/sessions", R"({"scene": "ring", )" + fields + "}");
    };
    EXPECT_THAT(create(R"("name": "shown", "listed": true)"), HasSubstr(R"("scene": "ring", "listed": true)"));
    EXPECT_THAT(create(R"("name": "hidden")"), HasSubstr(R"("listed": false)"));
    EXPECT_THAT(create(R"("name": "x", "listed": "yes")"), HasSubstr("listed must be true or false"));
    const auto entry = [](const std::string& name, const std::string& playing, int players) {
        return R"({"name": ")" + name + R"(", "scene": ")" + playing + R"(", "players": )" + std::to_string(players) +
               R"(, "seats": 2, "free_seats": )" + std::to_string(2 - players) + R"(, "spectators": 0})";
    };
    const auto comes_to_list = [&](const std::string& entries) {
        const std::string wanted = "200 {\"sessions\": [" + entries + "]}\n";
        return eventually([&] { return Admin{admin.url, ""}.call("GET", "/v1/lobby") == wanted; });
    };
    {
        const Client player = admin.join();
        EXPECT_TRUE(comes_to_list(entry("default", "pit", 1) + ", " + entry("shown", "ring", 0)));
    }
    for (const std::string name : {"shown", "hidden"}) {
        admin.call("POST", "/v1/sessions/" + name + "/commands", R"({"change_scene": {"scene": "bowl"}})");
    }
    const std::string both = entry("default", "pit", 0) + ", " + entry("shown", "bowl", 0);
    EXPECT_TRUE(comes_to_list(both));
    process->stop(SIGTERM);
    serve(flags);
    ASSERT_TRUE(eventually([&] { return admin.tick("hidden") > 0; }));
    EXPECT_TRUE(comes_to_list(both));

    admin.call("DELETE", "/v1/sessions/shown");
    ASSERT_THAT(create(R"("name": "shown")"), StartsWith("201"));
    EXPECT_TRUE(comes_to_list(entry("default", "pit", 0)));
}

TEST_F(LobbyThreaded, AnInstalledServerFindsItsPage) {
    const std::filesystem::path copy = scratch.write("prefix/bin/crumple", "");
    copy_file(CRUMPLE_PROGRAM, copy, std::filesystem::copy_options::overwrite_existing);
    permissions(copy, std::filesystem::perms::owner_all);
    scratch.write("prefix/share/crumple/web/play/index.html", "installed");
    scratch.write("web/play/index.html", "built");
    program.front() = copy;
    serve();
    EXPECT_EQ(admin.call("GET", "/play/"), "200 installed");
    process->stop(SIGTERM);
    scratch.write("prefix/CMakeCache.txt", "");
    serve();
    EXPECT_EQ(admin.call("GET", "/play/"), "200 built");
}

}  // namespace
}  // namespace crumple::server
