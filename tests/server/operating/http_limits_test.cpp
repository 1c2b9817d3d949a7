// What a client of the HTTP port can and cannot make the server spend.
#include <future>
#include <list>
#include <random>

#include "server/http/url.h"
#include "server/runtime/serve_config.h"
#include "tests/server/operating/program.h"

namespace crumple::server {
namespace {

using HttpLimitsThreaded = InProcess;
using HttpProgramThreaded = Program;

const std::string token_request = "POST /v1/sessions/default/tokens HTTP/1.1\r\n";

TEST_F(HttpLimitsThreaded, ARequestIsRefusedBeforeAnyOfItsBodyHasCome) {
    settings.api.open = true;
    start();
    const std::string command = "POST /v1/sessions/default/commands HTTP/1.1\r\n";
    const std::vector<std::pair<std::string, std::string>> cases = {
        {command + "Content-Length: 10\r\n", "401"},
        {command + "Transfer-Encoding: chunked\r\n", "401"},
        {command + "Content-Length: 10\r\nExpect: 100-continue\r\n", "401"},
        {"POST /healthz HTTP/1.1\r\nContent-Length: 10\r\n", "405"},
        {"GET /healthz HTTP/1.1\r\nContent-Length: 5000\r\n", "413"},
        {token_request + "Content-Length: 5000\r\n", "413"},
        {token_request + "Content-Length: 26\r\nContent-Encoding: br\r\n", "415"},
        {token_request + "Transfer-Encoding: gzip, chunked\r\n", "415"},
        {token_request + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n", "400"},
        {token_request + "Content-Length: -1\r\n", "400"},
        {command + admin_header + "Content-Length: 9223372036854775807\r\n", "413"},
    };
    for (const auto& [head, status] : cases) {
        EXPECT_EQ(RawConnection(admin.port(), head + "\r\n").status(), "HTTP/1.1 " + status) << head;
    }
}

TEST_F(HttpLimitsThreaded, NoPartOfARequestCanGoOnForEver) {
    settings.api.open = true;
    start();
    const std::string chunked = token_request + "Transfer-Encoding: chunked\r\n\r\n";
    struct Endless {
        std::string start, repeated, status;
    };
    for (const auto& [start, repeated, status] : std::vector<Endless>{{"GET /", "aaaaaaaa", "400"},
                                                                      {"GET / HTTP/1.1\r\n", "X: y\r\n", "400"},
                                                                      {"GET / HTTP/1.1\r\nX: ", "yyyyyyyy", "400"},
                                                                      {chunked, "00000000", "400"},
                                                                      {chunked + "1;x=", "yyyyyyyy", "400"},
                                                                      {chunked + "0\r\n", "X: y\r\n", "400"},
                                                                      {chunked, "8\r\n        \r\n", "413"}}) {
        const RawConnection connection(admin.port(), start);
        for (std::size_t sent = 0; sent <= HttpServer::kMaxHeadBytes; sent += repeated.size())
            connection.send(repeated);
        EXPECT_EQ(connection.status(), "HTTP/1.1 " + status) << start << repeated;
    }
}

TEST_F(HttpLimitsThreaded, ASoundRequestIsReadHoweverItIsCutUp) {
    start();
    const std::string head = token_request + admin_header;
    std::mt19937 random(15);
    for (int round = 0; round < 40; ++round) {
        const std::string request = round % 2 == 0 ? head + "Content-Length: 18\r\n\r\n{\"role\": \"nobody\"}"
                                                   : head +
                                                         "Transfer-Encoding: chunked\r\n\r\n8;a=b\r\n{\"role\":\r\n"
                                                         "a\r\n \"nobody\"}\r\n0\r\nX: y\r\n\r\n";
        const RawConnection connection(admin.port(), "");
        for (std::size_t sent = 0, size = 0; sent < request.size(); sent += size) {
            connection.send(request.substr(sent, size = 1 + random() % 24));
            std::this_thread::sleep_for(200us);
        }
        EXPECT_THAT(connection.receive_all(), HasSubstr(R"(not \"nobody\")")) << round;
    }
    const RawConnection patient(admin.port(), head + "Content-Length: 2\r\nExpect: 100-continue\r\n\r\n");
    EXPECT_EQ(patient.receive(), "HTTP/1.1 100 Continue\r\n\r\n");
    patient.send("{}");
    EXPECT_EQ(patient.status(), "HTTP/1.1 200");
    EXPECT_THAT(RawConnection(admin.port(), "HEAD /healthz HTTP/1.1\r\n\r\n").receive_all(),
                ::testing::EndsWith("Content-Length: 17\r\n\r\n"));
}

TEST_F(HttpProgramThreaded, ProbesAnswerHoweverManyConnectionsAreIdleAndAFloodClosesOnlyItsOwn) {
    serve();
    const RawConnection slow(admin.port(), "GET /healthz HT", 2);
    std::list<RawConnection> idle;
    while (idle.size() < HttpServer::kMaxConnections + 100) idle.emplace_back(admin.port(), "GET ");
    EXPECT_THAT(admin.call("GET", "/healthz"), StartsWith("200"));
    EXPECT_THAT(admin.call("GET", "/v1/sessions"), StartsWith("200"));
    EXPECT_FALSE(idle.front().is_waiting());
    slow.send("TP/1.1\r\n\r\n");
    EXPECT_EQ(slow.status(), "HTTP/1.1 200");
    EXPECT_EQ(idle.back().receive(), "") << "the rest are closed when their time is up";
}

TEST_F(HttpProgramThreaded, ItGoesOnAcceptingWhenItRunsOutOfDescriptors) {
    // UndefinedBehaviorSanitizer opens a pipe to read a vtable that it has not met, and calls it invalid if it cannot.
    const std::string suppressions = scratch.write("suppressions", "vptr:*\n");
    launcher = {"/bin/sh", "-c", R"(ulimit -n 40 && UBSAN_OPTIONS="suppressions='$0'" exec "$@")", suppressions};
    serve();
    std::list<RawConnection> held;
    // Streams are never closed to make room, so accepting has to fail and be tried again.
    const std::string follow = "GET /v1/sessions/default/events HTTP/1.1\r\n" + admin_header + "\r\n";
    while (held.size() < 60) held.emplace_back(admin.port(), follow);
    EXPECT_EQ(held.front().status(), "HTTP/1.1 200");
    held.clear();
    while (held.size() < 60) held.emplace_back(admin.port(), "GET ");
    EXPECT_THAT(admin.call("GET", "/healthz"), StartsWith("200"));
}

TEST_F(HttpLimitsThreaded, RequestsThatWaitForAStuckSessionDelayNoProbeAndNoToken) {
    std::promise<void> release;
    std::atomic<bool> is_stuck = false;
    on_each_tick([&, released = release.get_future().share()](Game&) {
        is_stuck = true;
        released.wait();
    });
    start("rules.name = 'test'");
    ASSERT_TRUE(eventually([&] { return is_stuck.load(); }));
    std::list<RawConnection> waiting;
    while (waiting.size() < 150) {
        waiting.emplace_back(admin.port(), "GET /v1/sessions/default/state HTTP/1.1\r\n" + admin_header + "\r\n");
    }
    EXPECT_THAT(admin.call("GET", "/readyz"), StartsWith("200"));
    EXPECT_THAT(admin.call("POST", "/v1/sessions/default/tokens"), StartsWith("200"));
    EXPECT_TRUE(waiting.back().is_waiting());
    release.set_value();
    EXPECT_EQ(waiting.back().status(), "HTTP/1.1 200");
    server.reset();
}

TEST_F(HttpLimitsThreaded, AnOpenServerTellsOnlyItsAdminTheNamesOfItsSessions) {
    settings.api.open = true;
    start();
    create("private-match");
    const std::string metrics = Admin{admin.url, ""}.call("GET", "/metrics");
    EXPECT_THAT(metrics, Not(HasSubstr("private-match")));
    EXPECT_THAT(metrics, HasSubstr("crumple_seats{session=\"default\"} 2"));
    EXPECT_THAT(metrics, HasSubstr("crumple_seats{session=\"~"));
    EXPECT_THAT(admin.call("GET", "/metrics"), HasSubstr("crumple_seats{session=\"private-match\"} 2"));
    EXPECT_THAT(Admin({admin.url, "a guess"}).call("GET", "/metrics"), StartsWith("401"));
    EXPECT_TRUE(eventually([&] { return Admin{admin.url, "a guess"}.call("GET", "/metrics").starts_with("429"); }));
}

TEST_F(HttpProgramThreaded, ACommandNamesOnlyTypesAndModelsThatLieWithTheScenes) {
    const content::Scratch elsewhere;
    const std::string tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    const std::string outside = elsewhere.write("private.toml", "hunter2 = hunter2");
    elsewhere.write("scenes/parts/shard.obj", tetrahedron);
    scratch.write("beside.obj", tetrahedron);
    create_symlink(outside, scratch.folder() / "link.toml");
    serve({"--scenes", elsewhere.folder() / "scenes"});
    int count = 0;
    const auto add = [&](const std::string& keys) {
        return admin.command(R"({"add_type": {"name": "t)" + std::to_string(++count) + "\", " + keys + "}}");
    };
    const auto mesh = [](const std::string& path) {
        return R"("fracture": {"pieces": 2}, "shape": {"mesh": ")" + path + "\"}";
    };
    for (const std::string& keys : {mesh("parts/shard.obj"), mesh("beside.obj"), mesh(scratch.folder() / "beside.obj"),
                                    std::string(R"("type": "window")")}) {
        EXPECT_THAT(add(keys), StartsWith("200")) << keys;
    }
    for (const std::string& path :
         std::vector<std::string>{outside, "../private.toml", "../missing.toml", "link.toml", "data/resume-secret",
                                  elsewhere.write("a.obj", tetrahedron)}) {
        for (const std::string& keys :
             {R"("type": ")" + path + "\"", mesh(path),
              R"("shape": {"mesh": "beside.obj"}, "fracture": {"pieces": 2, "interior_texture": ")" + path + "\"}"}) {
            EXPECT_THAT(add(keys),
                        ::testing::AllOf(StartsWith("400"), HasSubstr("is not built in"), Not(HasSubstr("hunter2"))))
                << keys;
        }
    }
}

TEST_F(HttpProgramThreaded, AFileThatACommandNamesShowsNothingOfWhatLiesOutside) {
    const content::Scratch elsewhere;
    const std::string tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    const std::filesystem::path scenes = elsewhere.write("scenes/in.obj", tetrahedron).parent_path();
    create_symlink(elsewhere.folder() / "out/o.obj", scenes / "link.obj");
    create_symlink(elsewhere.folder() / "out/o.bin", scenes / "link.bin");
    elsewhere.write("scenes/linked.gltf",
                    R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 144}], "buffers": [{"uri": "link.bin", "byteLength": 144}]})");
    serve({"--scenes", scenes});
    const auto add_type_with = [&](const std::string& mesh) {
        elsewhere.write("scenes/types/t.toml", "fracture.pieces = 2\nshape.mesh = '" + mesh + "'\n");
        return admin.command(R"({"add_type": {"name": "t", "type": "types/t.toml"}})");
    };
    const auto answers = [&] {
        std::vector<std::string> all;
        for (const char* mesh : {"../../out/o.obj", "../link.obj", "../../out/../scenes/in.obj", "../linked.gltf"}) {
            all.push_back(add_type_with(mesh));
        }
        all.push_back(admin.command(R"({"add_type": {"name": "u", "shape": {"mesh": "../out/../scenes/in.obj"}}})"));
        return all;
    };
    const std::vector<std::string> while_missing = answers();
    EXPECT_THAT(while_missing, ::testing::Each(::testing::AllOf(StartsWith("400"), HasSubstr("is not built in"))));
    elsewhere.write("out/o.obj", tetrahedron);
    elsewhere.write("out/o.bin", std::string(144, '\0'));
    EXPECT_EQ(answers(), while_missing);
    EXPECT_THAT(add_type_with("../in.obj"), StartsWith("200"));
}

TEST(Gatekeeper, LimitsGuessesFromEachNetworkAndNeverLocksOutARandomToken) {
    using Verdict = Gatekeeper::Verdict;
    const auto request = [](const std::string& token, const char* from) {
        return HttpRequest{.authorization = "Bearer " + token, .peer = resolve_address(from)};
    };
    const protocol::Time now(100s);
    const std::string random = protocol::to_base64(protocol::random_key());
    for (const std::string& token : {std::string(kAdminToken), std::string(64, 'a'), random}) {
        Gatekeeper gatekeeper(token, 100);
        int guesses = 0;
        while (gatekeeper.identify(request("guess", "[2001:db8::1]:1"), now) == Verdict::kWrongToken) ++guesses;
        EXPECT_EQ(guesses, 25);
        EXPECT_EQ(gatekeeper.identify(request(token, "[2001:db8::2]:2"), now),
                  token == random ? Verdict::kAdmin : Verdict::kTooManyGuesses);
        EXPECT_EQ(gatekeeper.identify(request(token, "[2001:db8::1]:1"), now + 200ms), Verdict::kAdmin);
        // Two networks share a slot once in 16,384 times.
        EXPECT_TRUE(gatekeeper.identify(request(token, "192.0.2.1:1"), now) == Verdict::kAdmin ||
                    gatekeeper.identify(request(token, "192.0.2.2:1"), now) == Verdict::kAdmin);
    }
}

TEST(Urls, EveryByteSurvivesEscaping) {
    std::string bytes;
    for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
    EXPECT_EQ(percent_decoded(percent_encoded(bytes)), bytes);
    EXPECT_EQ(percent_decoded("%4%zz%-1%"), "%4%zz%-1%");
    EXPECT_EQ(parse_query("a=far+crate&a=%26%2B&b"),
              (std::multimap<std::string, std::string>{{"a", "far crate"}, {"a", "&+"}, {"b", ""}}));
}

TEST(ProtocolId, HasAllOfItsSixtyFourBits) {
    const auto parsed = [](const char* word) {
        ServeConfig config;
        Options options;
        config.declare(options);
        options.parse(std::array{"serve", "--protocol-id", word});
        return config.server.protocol_id;
    };
    EXPECT_EQ(parsed("18446744073709551615"), UINT64_MAX);
    EXPECT_EQ(parsed("0xF122334455667788"), 0xF122334455667788);
    for (const char* word : {"18446744073709551616", "-1", "0x", "1.5", ""}) EXPECT_THROW(parsed(word), InputError);
}

}  // namespace
}  // namespace crumple::server
