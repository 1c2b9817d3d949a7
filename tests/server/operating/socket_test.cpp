// Players and limits of /v1/socket, over real sockets.
#include <list>
#include <random>

#include "server/platform/descriptors.h"
#include "tests/server/operating/program.h"
#include "tests/server/operating/socket_player.h"

namespace crumple::server {
namespace {

using protocol::Bytes;
using testing::Carrier;
using testing::kLoopback;
using testing::SocketPlayer;
using testing::WebSocket;

protocol::Address loopback(std::uint8_t host, std::uint16_t port = 0) {
    return {.octets = {127, 0, 0, host}, .port = port};
}

class SocketThreaded : public InProcess {
protected:
    SocketThreaded() {
        // So that only the tests of these deadlines meet them, however slow the machine.
        settings.sockets.handshake_time = settings.sockets.silence = 600s;
    }

    std::unique_ptr<WebSocket> open_socket(const protocol::Address& from = kLoopback, const std::string& headers = "") {
        return std::make_unique<WebSocket>(server->http_address(), from, headers);
    }

    Bytes token(protocol::Role role = protocol::Role::kPlayer) const { return server->issue_token({"default", role}); }

    SocketPlayer& join(std::unique_ptr<Carrier> carrier, protocol::Role role = protocol::Role::kPlayer) {
        SocketPlayer& player = players.emplace_back(token(role), std::move(carrier));
        EXPECT_TRUE(play_until([&] { return player.is_playing(); })) << player.connection.end_reason();
        return player;
    }

    bool play_until(const std::function<bool()>& condition, const std::vector<Client*>& others = {}) {
        return eventually(
            [&] {
                for (SocketPlayer& player : players) player.update();
                return condition();
            },
            others);
    }

    /// Until it has a message that the server has yet to send, and shows a tick that the server has yet to reach.
    bool keeps_up(SocketPlayer& player) {
        const std::int64_t tick = admin.tick();
        const std::string text = std::to_string(protocol::random_id());
        const auto has_message = [&] {
            admin.command(R"({"send": {"text": ")" + text + "\"}}");
            return std::ranges::count(player.connection.take_game_messages(), Bytes(text.begin(), text.end())) > 0;
        };
        return play_until(has_message) &&
               play_until([&] { return player.is_playing() && player.connection.tick() > static_cast<double>(tick); });
    }

    /// The server's reason, or 0 if it gave none.
    int closing_of(WebSocket& socket) {
        EXPECT_TRUE(play_until([&] { return socket.receive().empty() && socket.is_closed(); }));
        return socket.close_code();
    }

    double metric(const std::string& name) const {
        const std::string text = admin.call("GET", "/metrics");
        return std::stod(text.substr(text.find("\ncrumple_" + name + " ") + name.size() + 10));
    }

    double refusals(const std::string& reason) const {
        return metric("socket_refusals_total{reason=\"" + reason + "\"}");
    }

    std::list<SocketPlayer> players;
};

double z_of(const View& view, std::uint32_t entity) {
    const auto bodies = view.bodies();
    const auto body = std::ranges::find_if(bodies, [&](const Body& b) { return b.entity == entity && b.part.empty(); });
    return body != bodies.end() ? body->position[2] : std::nan("");
}

TEST_F(SocketThreaded, APlayerDrivesBesideOneOnUdpThroughALateJoinAndAChangeOfScene) {
    scratch.write("scenes/floor.obj", "v -90 0 -90\nv -90 0 90\nv 90 0 90\nv 90 0 -90\nf 1 2 3\nf 1 3 4\n");
    scratch.write("scenes/yard.toml", R"(
        body = [{ name = "floor", motion = "static", shape.mesh = "floor.obj" }]
        vehicle = [{ name = "a", type = "sedan", position = [5, 0, 0] }, { name = "b", type = "sedan" }])");
    start();
    SocketPlayer& browser = join(open_socket());
    Client native = admin.join();
    const auto drives = [&] {
        const std::uint32_t seat = browser.connection.seat().value();
        const double from = z_of(native.view(), seat);
        return play_until(
            [&] {
                browser.connection.set_input({.throttle = -0.5F});
                return std::abs(z_of(native.view(), seat) - from) > 1 &&
                       std::abs(z_of(browser.connection.view(), seat) - from) > 1;
            },
            {&native});
    };
    EXPECT_NE(browser.connection.seat(), native.seat());
    EXPECT_TRUE(drives());

    const std::size_t whole = browser.connection.structure().bodies().size();
    admin.command(R"({"break_off": {"target": "wall", "group": 1}})");
    ASSERT_TRUE(play_until([&] { return browser.connection.structure().bodies().size() > whole; }, {&native}));
    const SocketPlayer& late = join(open_socket(), protocol::Role::kSpectator);
    EXPECT_GT(late.connection.structure().bodies().size(), whole);

    admin.command(R"({"change_scene": {"scene": "yard"}})");
    const auto is_in_yard = [](const View& view) {
        return std::ranges::count(view.entities(), "floor", &Entity::name) == 1;
    };
    ASSERT_TRUE(play_until(
        [&] {
            return is_in_yard(browser.connection.view()) && is_in_yard(late.connection.view()) &&
                   is_in_yard(native.view()) && browser.connection.seat();
        },
        {&native}));
    EXPECT_TRUE(drives());
    EXPECT_EQ(metric("sockets_opened_total"), 2);
    for (const SocketPlayer& player : players) EXPECT_EQ(player.connection.statistics().structure_mismatches, 0U);
    server->shut_down();
    expect_logs_to_verify(scratch.folder());
}

TEST_F(SocketThreaded, APlayerKeepsTheSeatOnANewSocketOnUdpAndAfterARestart) {
    start();
    const SocketPlayer& other = join(open_socket());
    SocketPlayer& player = join(open_socket());
    const std::optional<std::uint32_t> seat = player.connection.seat();
    ASSERT_TRUE(keeps_up(player));
    player.carrier = std::make_unique<Carrier>(server->udp_address(), kLoopback);
    ASSERT_TRUE(keeps_up(player));
    player.carrier = open_socket(loopback(2));
    ASSERT_TRUE(keeps_up(player));
    EXPECT_EQ(player.connection.seat(), seat);
    EXPECT_EQ(metric("connections"), 2);

    server.reset();
    EXPECT_EQ(closing_of(dynamic_cast<WebSocket&>(*player.carrier)), 1001);
    open();
    player.carrier = open_socket();
    EXPECT_TRUE(keeps_up(player));
    EXPECT_EQ(player.connection.seat(), seat);
    EXPECT_NE(other.connection.seat(), seat);
}

TEST_F(SocketThreaded, AClientWhoseSocketClosesDuringTheHandshakeMovesToANewOne) {
    start();
    SocketPlayer& player = players.emplace_back(token(), open_socket());
    ASSERT_TRUE(eventually([&] { return !player.carrier->receive().empty(); }));
    player.carrier = open_socket();
    EXPECT_TRUE(keeps_up(player));
}

TEST_F(SocketThreaded, ASocketIsNotThePeerOnUdpThatHasItsAddressAndPort) {
    start();
    // No other test binds this address, so a port that is free for one protocol is free for both.
    constexpr std::uint8_t kHost = 77;
    SocketPlayer& browser = join(open_socket(loopback(kHost)));
    SocketPlayer& native =
        join(std::make_unique<Carrier>(server->udp_address(), loopback(kHost, browser.carrier->port())));
    EXPECT_TRUE(keeps_up(browser));
    EXPECT_NE(native.connection.seat(), browser.connection.seat());
    browser.connection.leave();
    ASSERT_TRUE(play_until([&] { return metric("connections") == 1; }));
    EXPECT_TRUE(keeps_up(native));
}

TEST(SocketAddress, SharesTheLimitsOfItsNetworkWithUdp) {
    const protocol::Address udp = loopback(5, 7777);
    protocol::Address socket = udp;
    socket.websocket = 1;
    EXPECT_NE(socket, udp);
    EXPECT_EQ(network_of(socket), network_of(udp));
    protocol::RateLimiter limiter(1);
    while (limiter.allows(socket, {})) {
    }
    EXPECT_FALSE(limiter.allows(udp, {}));
}

TEST_F(SocketThreaded, NothingForAClosedSocketGoesOutByUdp) {
    start();
    SocketPlayer& browser = join(open_socket(loopback(78)));
    Carrier udp(server->udp_address(), loopback(78, browser.carrier->port()));
    browser.carrier.reset();
    const std::string dropped = "socket_dropped_datagrams_total{direction=\"out\"}";
    const double before = metric(dropped);
    ASSERT_TRUE(eventually([&] { return metric("sockets") == 0 && metric(dropped) > before + 3; }));
    EXPECT_TRUE(udp.receive().empty());
}

TEST_F(SocketThreaded, APlayerWhoStopsReadingMissesNothingReliableAndCatchesUp) {
    start();
    SocketPlayer& player = join(std::make_unique<WebSocket>(server->http_address(), kLoopback, "", 1));
    const std::string text(30'000, 'x');
    ASSERT_THAT(admin.command(R"({"send": {"text": ")" + text + "\"}}"), StartsWith("200"));
    ASSERT_TRUE(eventually([&] {
        player.connection.update(protocol::steady_now());
        return metric("socket_dropped_datagrams_total{direction=\"out\"}") > 0;
    }));
    std::vector<Bytes> messages;
    ASSERT_TRUE(play_until([&] { return !(messages = player.connection.take_game_messages()).empty(); }));
    EXPECT_TRUE(messages == std::vector<Bytes>{Bytes(text.begin(), text.end())});
    EXPECT_TRUE(keeps_up(player));
}

TEST(SocketQueueThreaded, AReaderThatStallsGetsFreshDatagramsAndNoBacklog) {
    SocketServer sockets({.handshake_time = 600s});
    HttpServer http(kLoopback);
    sockets.start([] {});
    http.start([&](const HttpRequest& head) { return sockets.admit(head); });
    for (const std::size_t size : {40, 1200}) {
        constexpr int kBufferBytes = 4096;
        WebSocket reader(http.address(), kLoopback, "", kBufferBytes);
        reader.send(Bytes{1});
        protocol::Address peer;
        ASSERT_TRUE(eventually([&] {
            sockets.receive(1, [&](const protocol::Address& from, protocol::ByteView) { return (peer = from).port; });
            return peer.websocket != 0;
        }));
        const std::uint64_t dropped_before = sockets.counts().dropped_outgoing;
        const auto dropped = [&] { return sockets.counts().dropped_outgoing - dropped_before; };
        const std::size_t stale = 400'000 / size;
        for (std::size_t i = 0; i < stale; ++i) sockets.send(peer, Bytes(size, 0));
        // The kernel doubles a buffer's size.
        const std::size_t in_kernel = 2 * kBufferBytes / size + 2;
        ASSERT_TRUE(eventually([&] { return dropped() + SocketServer::kMaxQueued + in_kernel >= stale; }));
        std::this_thread::sleep_for(SocketServer::kMaxQueueAge);

        std::size_t stale_read = 0;
        bool has_fresh = false;
        ASSERT_TRUE(eventually([&] {
            sockets.send(peer, Bytes(size, 1));
            for (const Bytes& datagram : reader.receive()) {
                EXPECT_EQ(datagram.size(), size);
                EXPECT_FALSE(has_fresh && datagram.front() == 0);
                has_fresh = datagram.front() == 1;
                stale_read += has_fresh ? 0 : 1;
            }
            return has_fresh;
        }));
        EXPECT_LE(stale_read, in_kernel);
        EXPECT_GE(dropped() + stale_read, stale);
    }
}

TEST_F(SocketThreaded, TextALongMessageAndAFloodEachCloseOnlyTheirSocket) {
    settings.sockets.messages_per_second = 200;
    start();
    SocketPlayer& player = join(open_socket());
    const auto closing_after = [&](WebSocket::Opcode opcode, std::size_t size, int count) {
        const auto socket = open_socket();
        for (int i = 0; i < count; ++i) socket->send_frame(opcode, Bytes(size, 'a'));
        return closing_of(*socket);
    };
    EXPECT_EQ(closing_after(WebSocket::kText, 5, 1), 1003);
    EXPECT_EQ(closing_after(WebSocket::kBinary, protocol::kMaxDatagramBytes + 1, 1), 1009);
    EXPECT_EQ(closing_after(WebSocket::kBinary, 0, 20'000), 1008);
    EXPECT_EQ(closing_after(WebSocket::kPing, 0, 20'000), 1008);
    EXPECT_EQ(refusals("text"), 1);
    EXPECT_EQ(refusals("too_fast"), 2);
    EXPECT_TRUE(eventually([&] { return refusals("too_long") == 1 && metric("sockets") == 1; }));

    std::minstd_rand random(7);
    for (int i = 0; i < 100; ++i) {
        Bytes noise(i == 0 ? protocol::kMaxDatagramBytes : random() % protocol::kMaxDatagramBytes);
        std::ranges::generate(noise, std::ref(random));
        player.carrier->send(noise);
    }
    EXPECT_TRUE(keeps_up(player));
    EXPECT_EQ(metric("sockets"), 1);
}

TEST_F(SocketThreaded, ASocketThatNeverConnectsIsClosedHoweverMuchItSays) {
    settings.sockets.handshake_time = 200ms;
    start();
    const auto socket = open_socket();
    ASSERT_TRUE(eventually([&] {
        socket->send(Bytes{1, 2, 3});
        return socket->receive().empty() && socket->close_code() != 0;
    }));
    EXPECT_EQ(socket->close_code(), 1008);
    EXPECT_EQ(refusals("no_handshake"), 1);
}

TEST_F(SocketThreaded, ASocketWhoseClientFallsSilentIsClosed) {
    settings.sockets.silence = 300ms;
    start();
    SocketPlayer& player = players.emplace_back(token(), open_socket());
    ASSERT_TRUE(play_until([&] { return player.connection.status() != ClientStatus::kConnecting; }));
    const std::unique_ptr<Carrier> socket = std::move(player.carrier);
    EXPECT_EQ(closing_of(dynamic_cast<WebSocket&>(*socket)), 1008);
    EXPECT_EQ(refusals("silent"), 1);
}

TEST_F(SocketThreaded, SocketsAreLimitedByAddressAndInAllAndNoClientGivesWay) {
    settings.sockets.sockets = 3;
    settings.sockets.sockets_per_network = 2;
    start();
    join(open_socket());
    const auto oldest = open_socket(loopback(2));
    const auto newer = open_socket(loopback(2));
    EXPECT_EQ(open_socket(loopback(2))->status(), 429);
    EXPECT_EQ(open_socket(loopback(2), "X-Forwarded-For: 192.0.2.1\r\n")->status(), 429);
    EXPECT_EQ(refusals("address_full"), 2);

    join(open_socket(loopback(3)));
    EXPECT_EQ(closing_of(*oldest), 0);
    EXPECT_TRUE(newer->receive().empty() && !newer->is_closed());
    join(open_socket(loopback(4)), protocol::Role::kSpectator);
    EXPECT_EQ(open_socket(loopback(5))->status(), 503);
    for (SocketPlayer& player : players) EXPECT_TRUE(keeps_up(player));
    players.pop_back();
    EXPECT_TRUE(play_until([&] { return open_socket(loopback(5))->status() == 101; }));
}

TEST_F(SocketThreaded, OnlyATrustedProxyNamesItsClient) {
    settings.sockets.sockets_per_network = 1;
    settings.trusted_proxies = {loopback(2)};
    start();
    std::vector<std::unique_ptr<WebSocket>> held;
    const auto status_for = [&](std::uint8_t host, const std::string& forwarded) {
        return held.emplace_back(open_socket(loopback(host), "X-Forwarded-For: " + forwarded + "\r\n"))->status();
    };
    EXPECT_EQ(status_for(2, "192.0.2.1"), 101);
    EXPECT_EQ(status_for(2, "192.0.2.1, 192.0.2.2"), 101);
    EXPECT_EQ(status_for(2, "192.0.2.9, 192.0.2.1"), 429);
    EXPECT_EQ(status_for(2, "192.0.2.9\r\nX-Forwarded-For: ::ffff:192.0.2.2"), 429);
    EXPECT_EQ(status_for(2, "2001:db8::1"), 101);
    EXPECT_EQ(status_for(2, "2001:db8::2"), 429);
    EXPECT_EQ(status_for(2, "unknown"), 400);
    EXPECT_EQ(status_for(3, "192.0.2.3"), 101);
    EXPECT_EQ(status_for(3, "192.0.2.4"), 429);
}

TEST_F(SocketThreaded, SocketsAndPlainConnectionsDoNotCrowdEachOtherOut) {
    raise_descriptor_limit(8192);
    if (descriptor_limit() < 4096) GTEST_SKIP() << "this process may open too few files";
    start();
    SocketPlayer& player = join(open_socket());
    std::list<WebSocket> sockets;
    while (sockets.size() <= HttpServer::kMaxConnections) {
        ASSERT_EQ(sockets.emplace_back(server->http_address(), loopback(2 + sockets.size() % 8)).status(), 101);
    }
    std::list<RawConnection> idle;
    while (idle.size() < HttpServer::kMaxConnections + 50) idle.emplace_back(admin.port(), "GET /");
    EXPECT_THAT(admin.call("GET", "/healthz"), StartsWith("200"));
    EXPECT_EQ(metric("sockets"), static_cast<double>(sockets.size() + 1));
    EXPECT_TRUE(keeps_up(player));
}

TEST_F(SocketThreaded, ADrainAdmitsPlayersAndAShutdownSaysGoodbye) {
    settings.sessions.keeps_sessions = false;
    start();
    admin.call("POST", "/v1/drain");
    const SocketPlayer& player = join(open_socket());
    const std::jthread stopper([&] { server->shut_down(); });
    ASSERT_TRUE(play_until([&] { return player.carrier->is_closed(); }));
    EXPECT_EQ(player.connection.end_reason(), "the server is shutting down");
    EXPECT_EQ(dynamic_cast<WebSocket&>(*player.carrier).close_code(), 1001);
}

TEST_F(SocketThreaded, ARequestThatIsNoUpgradeIsToldSo) {
    start();
    const std::string upgrade = "GET /v1/socket HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: websocket\r\n";
    for (const std::string& head :
         {std::string("GET /v1/socket HTTP/1.1\r\n"), upgrade,
          upgrade + "Sec-WebSocket-Version: 8\r\nSec-WebSocket-Key: " + std::string(24, 'A') + "\r\n"}) {
        EXPECT_EQ(RawConnection(admin.port(), head + "\r\n").status(), "HTTP/1.1 426");
    }
    EXPECT_EQ(RawConnection(admin.port(), "POST /v1/socket HTTP/1.1\r\n\r\n").status(), "HTTP/1.1 405");
    EXPECT_EQ(open_socket(kLoopback, "Cookie: " + std::string(8000, 'c') + "\r\n")->status(), 101);
}

using ProxyThreaded = Program;

TEST_F(ProxyThreaded, NginxCarriesAPlayerOverTlsAndHidesTheAdminsRoutes) {
    if (!std::filesystem::exists("/usr/sbin/nginx")) GTEST_SKIP() << "Debian's nginx-light is not installed";
    scratch.write("web/index.html", "the page");
    launcher = {"/bin/sh", "-c", "exec \"$@\" 2>\"$0\"", scratch.folder() / "journal"};
    serve({"--open", "--trusted-proxy", "::1,127.0.0.1", "--web", scratch.folder() / "web"});
    const std::string folder = scratch.folder();
    ASSERT_EQ(testing::Process({"/bin/sh", "-c",
                                "cd \"$0\" && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                                "-subj /CN=game -keyout privkey.pem -out fullchain.pem 2>&1",
                                folder})
                  .wait()
                  .exit_code,
              0);
    const auto [tls, plain] = [] {
        const HttpServer first(kLoopback);
        return std::pair(to_string(first.address()), HttpServer(kLoopback).address());
    }();
    std::string site = contents_of(CRUMPLE_SOURCE_DIR "/deploy/nginx/crumple.conf");
    site = content::replaced(site, "127.0.0.1:8080", admin.url.substr(7));
    site = content::replaced(site, "listen 443", "listen " + tls);
    site = content::replaced(site, "/etc/ssl/crumple/", "");
    // A second site is the TLS client, so that the test's own sockets can be plain.
    site += "server { listen " + to_string(plain) + "; location / { proxy_pass https://" + tls +
            "; proxy_bind 127.0.0.9; proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade;"
            "proxy_set_header Connection upgrade; } }";
    for (const char* kind : {"client_body", "proxy", "fastcgi", "uwsgi", "scgi"}) {
        site += std::string(kind) + "_temp_path temporary;";
    }
    const std::string config =
        "daemon off; master_process off; pid pid; events {} http { access_log off; " + site + "}";
    const testing::Process nginx(
        {"/usr/sbin/nginx", "-e", "stderr", "-p", folder, "-c", scratch.write("nginx.conf", config)});
    const Admin outside{"http://" + to_string(plain)};
    ASSERT_TRUE(eventually([&] { return outside.call("GET", "/play/") == "200 the page"; }));

    EXPECT_THAT(outside.call("GET", "/"), StartsWith("302"));
    EXPECT_THAT(outside.call("GET", "/v1/lobby"), HasSubstr("\"pit\""));
    for (const Api::Route& route : Api::routes()) {
        if (route.path == "/v1/lobby" || route.path == "/v1/socket" || route.path.ends_with("/tokens")) continue;
        const std::string path = content::replaced(std::string(route.path), "{name}", "default");
        EXPECT_THAT(outside.call(std::string(route.method), path),
                    ::testing::AllOf(StartsWith("404"), HasSubstr("nginx")));
    }
    const std::string tokens = "/v1/sessions/default/tokens";
    EXPECT_THAT(outside.call("POST", tokens, R"({"player": "alice"})"), StartsWith("401"));
    SocketPlayer player(*protocol::from_base64(text_at(outside.json("POST", tokens), "token")),
                        std::make_unique<WebSocket>(plain, kLoopback, "X-Forwarded-For: 192.0.2.1\r\n"));
    ASSERT_TRUE(eventually([&] {
        player.update();
        return player.is_playing();
    }));
    EXPECT_TRUE(eventually([&] {
        return ::testing::Value(contents_of(folder + "/journal"),
                                ::testing::ContainsRegex("127.0.0.9:[0-9]+ has connected"));
    }));
}

}  // namespace
}  // namespace crumple::server
