#include <gtest/gtest.h>

#include "protocol/transport/netcode_client.h"
#include "protocol/transport/netcode_server.h"
#include "protocol/transport/wire.h"

namespace crumple::protocol {
namespace {

using namespace std::chrono_literals;
using State = NetcodeClient::State;

constexpr std::uint64_t kProtocol = 0x1122334455667788;
constexpr UnixSeconds kStart = 1'800'000'000;
constexpr Address kServer{.octets = {192, 0, 2, 1}, .port = 7777};
constexpr Address kServer6{Address::Family::kIpv6, {0x20, 0x01, 0x0d, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, 7777};

Address host(std::uint16_t number) { return {.octets = {198, 51, 100, 1}, .port = number}; }

/// A server whose datagrams and callbacks are kept for the test to look at.
class Netcode : public ::testing::Test, public NetcodeServer::Listener {
public:
    Netcode() { restart(); }

    void on_connect(const Address& /*client*/, std::uint64_t id, const UserData& data) override {
        connected.emplace_back(id, data[0]);
    }
    void on_payload(const Address& /*client*/, ByteView bytes) override {
        payloads.emplace_back(bytes.begin(), bytes.end());
    }
    void on_disconnect(const Address& /*client*/) override { ++disconnects; }

    std::optional<std::uint32_t> epoch_to_resume(const UserData& data) override {
        return data[0] == 42 ? std::optional(3U) : std::nullopt;
    }

    void restart() {
        server.emplace(
            settings, [this](const Address&, ByteView bytes) { replies.emplace_back(bytes.begin(), bytes.end()); },
            *this);
        server->update(now, unix_now);
    }

    TokenOrder order(std::uint64_t id) const {
        return {
            .protocol_id = kProtocol, .client_id = id, .created = unix_now, .servers = {kServer}, .user_data = {42}};
    }
    ConnectToken token(const TokenOrder& wanted) const {
        return *read_token(issue_token(wanted, settings.private_key));
    }
    ConnectToken token(std::uint64_t id) const { return token(order(id)); }

    NetcodeClient start(const ConnectToken& with, const Address& from) {
        const auto send = [this, from](const Address& to, ByteView bytes) {
            if (to == kServer || to == kServer6) {
                last_sent.assign(bytes.begin(), bytes.end());
                server->receive(from, bytes);
            }
        };
        return {with, send, now};
    }

    void deliver(NetcodeClient& client) {
        while (!replies.empty()) {
            for (const Bytes& reply : std::exchange(replies, {})) {
                if (auto payload = client.receive(client.server(), reply, now)) {
                    payloads.push_back(*payload);
                }
            }
        }
    }

    NetcodeClient connect(const ConnectToken& with, const Address& from) {
        NetcodeClient client = start(with, from);
        deliver(client);
        return client;
    }

    void wait(std::chrono::seconds time) {
        now += time;
        unix_now += time.count();
        server->update(now, unix_now);
    }

    /// The one reason for which this request is refused, if it is.
    std::optional<Refusal> refusal_of(const Bytes& request, const Address& from) {
        const RefusalCounts before = server->refusals();
        replies.clear();
        server->receive(from, request);
        const auto index = std::ranges::mismatch(before, server->refusals()).in1 - before.begin();
        return index == std::ssize(before) ? std::nullopt : std::optional(static_cast<Refusal>(index));
    }
    std::optional<Refusal> refusal_of(const ConnectToken& with, const Address& from) {
        return refusal_of(write_request(with.request), from);
    }

    NetcodeServerSettings settings{kProtocol, random_key(), {kServer, kServer6}, 30, kStart};
    std::optional<NetcodeServer> server;
    Time now;
    UnixSeconds unix_now = kStart;
    std::vector<Bytes> replies;
    Bytes last_sent;
    std::vector<Bytes> payloads;
    std::vector<std::pair<std::uint64_t, int>> connected;
    int disconnects = 0;
};

std::uint64_t sequence_of(const Bytes& datagram) {
    WireReader in(datagram);
    return in.get<std::uint64_t>(in.get<std::uint8_t>() >> 4U);
}

TEST_F(Netcode, CarriesTheLargestPayloadBothWaysOverBothFamilies) {
    for (const Address& address : {kServer, kServer6}) {
        TokenOrder wanted = order(7);
        wanted.servers = {address};
        NetcodeClient client = connect(token(wanted), host(1));
        ASSERT_EQ(client.state(), State::kConnected);
        EXPECT_EQ(connected.back(), std::pair(std::uint64_t{7}, 42));

        const Bytes payload(kMaxPayloadBytes, 9);
        client.send_payload(payload);
        EXPECT_LE(last_sent.size(), kMaxDatagramBytes);
        server->send_payload(host(1), payload);
        deliver(client);
        EXPECT_EQ(std::exchange(payloads, {}), std::vector({payload, payload}));
        client.disconnect();
    }
    EXPECT_EQ(disconnects, 2);
}

TEST_F(Netcode, LaysATokenOutAsTheStandardDoes) {
    TokenOrder wanted = order(1);
    wanted.servers = {kServer6};
    const Bytes bytes = issue_token(wanted, settings.private_key);
    ASSERT_EQ(bytes.size(), 2048U);
    EXPECT_STREQ(reinterpret_cast<const char*>(bytes.data()), "NETCODE 1.02");
    EXPECT_EQ(bytes[13], 0x88);
    const auto terms = bytes.begin() + 13 + 8 + 8 + 8 + 24 + 1024;
    EXPECT_EQ(Bytes(terms, terms + 13), (Bytes{15, 0, 0, 0, 1, 0, 0, 0, 2, 0x01, 0x20, 0xb8, 0x0d}));
    EXPECT_EQ(write_request(read_token(bytes)->request).size(), 1078U);
    EXPECT_EQ(to_string(read_token(bytes)->terms.servers[0]), "[2001:db8::1]:7777");
    EXPECT_EQ(from_base64(to_base64(bytes) + "\r\n"), bytes);
}

TEST_F(Netcode, ATokenAdmitsRetriesOnlyFromItsFirstAddress) {
    const ConnectToken first = token(1);
    EXPECT_EQ(refusal_of(first, host(1)), std::nullopt);
    EXPECT_EQ(refusal_of(first, host(2)), Refusal::kTokenFromOtherAddress);
    EXPECT_TRUE(replies.empty());
    EXPECT_EQ(connect(first, host(1)).state(), State::kConnected);
}

TEST_F(Netcode, OnlyTheHolderOfATokensKeysMovesItAndOnlyToAnAddressThatAnswers) {
    Address at = host(1);
    NetcodeClient client(
        token(1),
        [&](const Address&, ByteView bytes) {
            last_sent.assign(bytes.begin(), bytes.end());
            server->receive(at, bytes);
        },
        now);
    for (const Address& next : {host(2), host(3)}) {
        replies.clear();
        const Address old = std::exchange(at, next);
        client.ask_to_move();
        const Bytes request = last_sent;
        const std::vector<Bytes> challenge = replies;
        ASSERT_EQ(challenge.size(), 1U);
        EXPECT_LT(challenge[0].size(), request.size());
        EXPECT_FALSE(server->has_client(next));
        EXPECT_EQ(refusal_of(request, host(9)), Refusal::kBadPacket) << "a replay";
        for (std::size_t i = 0; i < request.size(); ++i) {
            Bytes damaged = request;
            damaged[i] ^= 0x40U;
            EXPECT_TRUE(refusal_of(damaged, host(9)) && replies.empty()) << i;
        }
        replies = challenge;
        deliver(client);
        EXPECT_TRUE(client.state() == State::kConnected && server->has_client(next) && !server->has_client(old));
    }
    EXPECT_EQ(connected.size(), 1U);

    at = host(4);
    client.ask_to_move();
    const std::vector<Bytes> to_fourth = replies;
    at = host(5);
    client.ask_to_move();
    replies = to_fourth;
    deliver(client);
    EXPECT_TRUE(server->has_client(host(3))) << "a challenge proves only the address that it went to";
    server->forget(host(3));
    client.ask_to_move();
    deliver(client);
    EXPECT_EQ(server->client_count(), 0U) << "a spent token makes no second connection";
}

TEST_F(Netcode, ATokenIsSpentOnceConnected) {
    const ConnectToken first = token(1);
    NetcodeClient client = start(first, host(1));
    client.receive(kServer, Bytes(replies.front()), now);
    const Bytes response = last_sent;
    deliver(client);
    client.disconnect();

    EXPECT_EQ(refusal_of(first, host(1)), Refusal::kTokenSpent);
    EXPECT_EQ(refusal_of(response, host(1)), Refusal::kUnknownSender);
    wait(30s);
    server->update(now, kStart);
    EXPECT_EQ(refusal_of(first, host(1)), Refusal::kTokenSpent) << "even when the wall clock is set back";
    EXPECT_EQ(connected.size(), 1U);
}

TEST_F(Netcode, AFullHistoryAdmitsFreshTokensAndNeverASpentOne) {
    settings.token_history_capacity = 4;
    restart();
    std::vector<ConnectToken> spent;
    for (std::uint16_t id = 1; id < 60; ++id) {
        NetcodeClient client = connect(spent.emplace_back(token(id)), host(id));
        ASSERT_EQ(client.state(), State::kConnected) << id;
        client.disconnect();
        for (std::uint16_t old = 1; old <= id; ++old) ASSERT_TRUE(refusal_of(spent[old - 1], host(old))) << old;
        if (id % 3 == 0) wait(1s);
    }
    EXPECT_EQ(refusal_of(spent.at(30), host(31)), Refusal::kHistoryFull);
}

TEST_F(Netcode, OneCredentialBuysTokensOnlyAtAClientsPace) {
    const Bytes request = write_resume_request(server->credential_for({42}), {});
    const auto bought = [&] {
        int count = 0;
        for (std::uint16_t port = 1; port < 200; ++port) count += refusal_of(request, host(port)) ? 0 : 1;
        return count;
    };
    EXPECT_EQ(bought(), 25);
    wait(2s);
    EXPECT_EQ(bought(), 10);
    EXPECT_EQ(refusal_of(request, host(1)), Refusal::kResumeTooOften);
    // Two of them share a slot once in 16,384 times.
    const auto admits = [&](std::uint8_t other) {
        return !refusal_of(write_resume_request(server->credential_for({42, other}), {}), host(1)) &&
               !refusal_of(request, {.octets = {203, 0, 113, other}});
    };
    EXPECT_TRUE(admits(1) || admits(2)) << "neither a neighbour nor a replay from elsewhere uses up its allowance";
}

TEST_F(Netcode, OneAddressCannotKeepEveryConnectionFromTheOthers) {
    settings.max_clients = 16;
    restart();
    for (std::uint16_t id = 1; id <= 16; ++id) connect(token(id), host(id));
    EXPECT_EQ(connect(token(17), host(17)).state(), State::kDenied);
    for (std::uint8_t other = 1; other <= 16; ++other) {
        EXPECT_EQ(connect(token(100 + other), {.octets = {203, 0, 113, other}}).state(),
                  other <= 14 ? State::kConnected : State::kDenied);
    }
    EXPECT_EQ(server->client_count(), 16U);
    EXPECT_EQ(disconnects, 14) << "it keeps an eighth";
}

TEST_F(Netcode, NoTokenConnectsBothBeforeAndAfterARestart) {
    for (std::uint32_t lifetime = 25; lifetime < 40; ++lifetime) {
        TokenOrder wanted = order(lifetime);
        wanted.lifetime_seconds = lifetime;
        const ConnectToken once = token(wanted);
        EXPECT_EQ(refusal_of(once, host(1)) == Refusal::kTokenOutlastsLifetime, lifetime > 30);
        int connections = 0;
        for (int second = 0; second < 45; ++second) {
            connections += connect(once, host(1)).state() == State::kConnected ? 1 : 0;
            settings.started = unix_now + 1;
            restart();
            wait(1s);
        }
        EXPECT_EQ(connections, lifetime >= 30 ? 1 : 0) << lifetime;
    }
}

TEST_F(Netcode, ItFollowsAClockThatIsSetBackOrForward) {
    std::uint16_t id = 0;
    for (const std::int64_t step : {-3600, -2, 86'400, -86'400, -20, 5}) {
        const ConnectToken used = token(++id);
        connect(used, host(id)).disconnect();
        const Address used_from = host(id);
        const ConnectToken unused = token(++id);
        unix_now += step;
        server->update(now, unix_now);
        EXPECT_EQ(connect(unused, host(id)).state() == State::kConnected, step < 30) << step;
        EXPECT_TRUE(refusal_of(used, used_from)) << step;

        ++id;
        NetcodeClient client = connect(token(id), host(id));
        ASSERT_EQ(client.state(), State::kConnected) << step;
        server->send_payload(host(id), Bytes{1});
        EXPECT_GT(sequence_of(replies.at(0)), 1U << 20U) << "an earlier server may have counted from zero";
        payloads.clear();
        deliver(client);
        EXPECT_EQ(payloads.size(), 1U);
    }
}

TEST_F(Netcode, ATimeoutOfZeroOrLessIsNever) {
    for (const std::int32_t timeout : {0, -1}) {
        TokenOrder wanted = order(2 + timeout);
        wanted.timeout_seconds = timeout;
        NetcodeClient client = connect(token(wanted), host(static_cast<std::uint16_t>(2 + timeout)));
        wait(1000s);
        client.update(now);
        EXPECT_EQ(client.state(), State::kConnected);
    }
    EXPECT_EQ(disconnects, 0);
}

TEST(RateLimiter, AllowsABurstAndThenTheRateToEachNetwork) {
    RateLimiter limiter(10);
    const auto allowed = [&](const Address& address, Duration time) {
        int count = 0;
        while (limiter.allows(address, Time(time))) ++count;
        return count;
    };
    EXPECT_EQ(allowed(kServer, 100s), 50);
    EXPECT_EQ(allowed(kServer, 102s), 20);
    EXPECT_EQ(allowed({Address::Family::kIpv6, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 192, 0, 2, 1}}, 102s), 0);
    EXPECT_GE(allowed(host(1), 102s) + allowed(kServer6, 102s), 50);
}

TEST_F(Netcode, ATokenFromBeforeTheStartIsRefused) {
    const ConnectToken old = token(1);
    wait(1s);
    settings.started = unix_now;
    restart();
    EXPECT_EQ(refusal_of(old, host(1)), Refusal::kTokenPredatesStart);
    EXPECT_EQ(refusal_of(token(1), host(1)), std::nullopt);
}

TEST_F(Netcode, HandshakeNoncesNeverMeetAConnectionsAndForgeriesDoNotMoveTheWindow) {
    constexpr std::uint64_t kTopHalf = std::uint64_t{1} << 63U;
    settings.max_clients = 1;
    restart();
    NetcodeClient client = start(token(1), host(1));
    const std::uint64_t first = sequence_of(replies.at(0));
    EXPECT_GE(first, kTopHalf);
    deliver(client);
    EXPECT_EQ(refusal_of(token(2), host(2)), Refusal::kServerFull);
    EXPECT_EQ(sequence_of(replies.at(0)), first + 1);

    const Bytes forged = seal_packet(PacketType::kPayload, Bytes{1}, 1'000'000, kProtocol, random_key());
    EXPECT_EQ(refusal_of(forged, host(1)), Refusal::kBadPacket);
    client.send_payload(Bytes{2});
    EXPECT_EQ(refusal_of(last_sent, host(1)), Refusal::kBadPacket) << "a replay";
    EXPECT_EQ(payloads, std::vector<Bytes>{{2}});
}

TEST_F(Netcode, CountsEachRefusalUnderItsReason) {
    const auto altered = [this](const auto& change) {
        TokenOrder wanted = order(9);
        change(wanted);
        return refusal_of(token(wanted), host(9));
    };
    EXPECT_EQ(altered([](TokenOrder& o) { ++o.protocol_id; }), Refusal::kWrongProtocol);
    EXPECT_EQ(altered([](TokenOrder& o) { o.created -= 30; }), Refusal::kTokenExpired);
    EXPECT_EQ(altered([](TokenOrder& o) { ++o.servers[0].port; }), Refusal::kWrongServer);
    EXPECT_EQ(refusal_of(*read_token(issue_token(order(9), random_key())), host(9)), Refusal::kTokenInvalid);
    EXPECT_EQ(refusal_of(Bytes{}, host(9)), Refusal::kMalformed);
    const NetcodeClient client = connect(token(1), host(1));
    EXPECT_EQ(refusal_of(token(2), host(1)), Refusal::kAddressInUse);
    EXPECT_EQ(refusal_of(token(1), host(2)), Refusal::kClientIdInUse);
}

TEST_F(Netcode, AnswersNoDamagedRequestAndNeverWithMoreThanItGot) {
    const Bytes request = write_request(token(1).request);
    for (std::size_t i = 0; i < request.size(); ++i) {
        Bytes damaged = request;
        damaged[i] ^= 0x10U;
        EXPECT_TRUE(refusal_of(damaged, host(1)) && replies.empty()) << i;
        EXPECT_TRUE(refusal_of(Bytes(request.begin(), request.begin() + i), host(1)) && replies.empty()) << i;
    }
    EXPECT_EQ(refusal_of(request, host(1)), std::nullopt);
    ASSERT_EQ(replies.size(), 1U);
    EXPECT_LT(replies[0].size(), request.size());
}

TEST_F(Netcode, AClientTriesTheNextServerAndReportsEachEnding) {
    TokenOrder wanted = order(1);
    wanted.servers = {host(99), kServer};
    NetcodeClient client = start(token(wanted), host(1));
    wait(16s);
    client.update(now);
    deliver(client);
    EXPECT_EQ(client.state(), State::kConnected);
    wait(16s);
    client.update(now);
    EXPECT_EQ(client.state(), State::kTimedOut);
    EXPECT_EQ(disconnects, 1);

    NetcodeClient dropped = connect(token(2), host(2));
    server->disconnect(host(2));
    deliver(dropped);
    EXPECT_EQ(dropped.state(), State::kDisconnected);

    settings.max_clients = 0;
    restart();
    EXPECT_EQ(connect(token(3), host(3)).state(), State::kDenied);
}

TEST_F(Netcode, ACredentialBuysFreshKeysThatOnlyItsOwnerCanRead) {
    const ResumeCredential credential = server->credential_for({42});
    const LongNonce nonce{1};
    const Bytes request = write_resume_request(credential, nonce);
    restart();
    ASSERT_EQ(refusal_of(request, host(1)), std::nullopt);
    const Bytes reply = replies.at(0);
    EXPECT_LE(reply.size(), request.size());
    EXPECT_FALSE(open_resume_answer(reply, random_key(), nonce));
    EXPECT_FALSE(open_resume_answer(reply, credential.key, LongNonce{2})) << "an old answer would reuse its keys";
    EXPECT_TRUE(connected.empty()) << "nothing changes until the address is proved";

    ResumeAnswer answer = *open_resume_answer(reply, credential.key, nonce);
    EXPECT_EQ(answer.epoch, 3U);
    refusal_of(request, host(1));
    EXPECT_NE(open_resume_answer(replies.at(0), credential.key, nonce)->token->terms.client_to_server_key,
              answer.token->terms.client_to_server_key);
    answer.token->request.protocol_id = kProtocol;
    answer.token->terms.servers = {kServer};
    EXPECT_EQ(connect(*answer.token, host(1)).state(), State::kConnected);
    EXPECT_EQ(connected.at(0).second, 42);
    EXPECT_EQ(refusal_of(request, host(1)), Refusal::kAddressInUse);
}

TEST_F(Netcode, ADamagedOrForeignCredentialGetsNoAnswer) {
    const Bytes request = write_resume_request(server->credential_for({42}), {});
    for (std::size_t place = 1; place < request.size(); place += 7) {
        Bytes damaged = request;
        damaged[place] ^= 1;
        EXPECT_EQ(refusal_of(damaged, host(1)), Refusal::kResumeInvalid);
        EXPECT_EQ(refusal_of(Bytes(request.begin(), request.begin() + static_cast<std::ptrdiff_t>(place)), host(1)),
                  Refusal::kResumeInvalid);
    }
    EXPECT_EQ(refusal_of(write_resume_request(make_credential({42}, random_key()), {}), host(1)),
              Refusal::kResumeInvalid);
    EXPECT_TRUE(replies.empty());
    EXPECT_EQ(refusal_of(write_resume_request(server->credential_for({1}), {}), host(1)), Refusal::kResumeTooLate);
}

TEST(ReplayWindow, TakesEachRecentNumberOnceUpToTheLargest) {
    for (const std::uint64_t newest : {std::uint64_t{300}, UINT64_MAX}) {
        ReplayWindow window;
        window.record(newest);
        EXPECT_FALSE(window.is_fresh(newest - 256));
        for (std::uint64_t back = 1; back < 256; ++back) {
            EXPECT_TRUE(window.is_fresh(newest - back));
            window.record(newest - back);
            EXPECT_FALSE(window.is_fresh(newest - back));
        }
    }
}

}  // namespace
}  // namespace crumple::protocol
