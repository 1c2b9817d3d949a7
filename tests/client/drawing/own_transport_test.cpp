// A game that carries the client's datagrams itself, here over a socket of its own.
#include <thread>

#include <gmock/gmock.h>

#include "client/connection/udp_port.h"
#include "crumple/c_api.h"
#include "crumple/client.h"
#include "crumple/server.h"
#include "tests/client/drawing/local_scene.h"

namespace crumple::client {
namespace {

class OwnTransportThreaded : public ::testing::Test {
protected:
    struct Carried {
        explicit Carried(const std::vector<std::uint8_t>& token) {
            const crumple_options options{.own_transport = 1};
            client = crumple_client_create(token.data(), token.size(), &options, sizeof options, nullptr, 0);
        }
        Carried(const Carried&) = delete;
        Carried& operator=(const Carried&) = delete;
        ~Carried() { crumple_client_destroy(client); }

        /// With room for one at a time. Returns how many it sent.
        std::size_t send() {
            std::size_t count = 0;
            for (crumple_datagram next{}; crumple_client_take_datagrams(client, &next, 1, sizeof next) > 0; ++count) {
                EXPECT_STREQ(next.host, "127.0.0.1");
                port.send({.octets = {127, 0, 0, 1}, .port = static_cast<std::uint16_t>(next.port)},
                          {next.bytes, next.size});
            }
            return count;
        }

        template <class IsDone>
        bool play_until(const IsDone& is_done) {
            for (int frame = 0; frame < 3'000 && !is_done(); ++frame) {
                send();
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
                while (const auto datagram = port.receive())
                    EXPECT_EQ(crumple_client_receive_datagram(client, datagram->bytes.data(), datagram->bytes.size()),
                              1);
                if (crumple_client_update(client) == CRUMPLE_STATUS_ENDED) break;
            }
            return is_done();
        }

        crumple_client* client = nullptr;
        UdpPort port;
    };

    content::Scratch scratch;
    LocalServer server{
        {.scene = scratch.write("scene.toml", "vehicle = [{ name = 'car', type = 'sedan' }]" + std::string(kFloor))}};
};

TEST_F(OwnTransportThreaded, CarriesAWholeSessionAndItsGoodbye) {
    Carried first(server.token());
    EXPECT_EQ(crumple_client_take_datagrams(first.client, nullptr, 0, 0), 1U) << "the request, made by create";
    EXPECT_EQ(first.send(), 1U) << "counting takes none";
    EXPECT_EQ(first.send(), 0U);

    const crumple_input input{.throttle = 1};
    crumple_client_set_input(first.client, &input, sizeof input);
    const auto drives = [](const Carried& own) {
        std::uint32_t seat = 0;
        crumple_body car{};
        return crumple_client_seat(own.client, &seat) == 1 &&
               crumple_view_main_body_of(crumple_client_view(own.client), seat, &car, sizeof car) == 1 &&
               car.position[2] > 0.5;
    };
    ASSERT_TRUE(first.play_until([&] { return drives(first); })) << crumple_client_end_reason(first.client);

    // The goodbye is not held back by added latency.
    crumple_client_set_conditions(first.client, 5'000, 0, 0);
    first.send();
    crumple_client_leave(first.client);
    EXPECT_EQ(crumple_client_status(first.client), CRUMPLE_STATUS_ENDED);
    EXPECT_GT(first.send(), 1U);
    crumple_client_leave(first.client);
    crumple_client_update(first.client);
    EXPECT_EQ(first.send(), 0U);

    Carried second(server.token());
    EXPECT_TRUE(second.play_until([&] { return drives(second); })) << "the one seat is free";
}

TEST_F(OwnTransportThreaded, QueuesOnlySoMuchAndSurvivesJunk) {
    Client client(server.token(), {.own_transport = true});
    EXPECT_FALSE(client.receive_datagram({}));
    EXPECT_FALSE(client.receive_datagram(std::vector<std::uint8_t>(1'201)));
    std::size_t queued = 0;
    while (queued < 2'000 && client.receive_datagram(std::vector(queued + 1, static_cast<std::uint8_t>(queued))))
        ++queued;
    EXPECT_EQ(queued, 1'024U);
    client.update();
    EXPECT_EQ(client.status(), ClientStatus::kConnecting);
    EXPECT_TRUE(client.receive_datagram(std::vector<std::uint8_t>(1'200)));

    Client with_socket(server.token());
    EXPECT_FALSE(with_socket.receive_datagram(std::vector<std::uint8_t>(20)));
    EXPECT_TRUE(with_socket.take_datagrams().empty());

    EXPECT_EQ(crumple_client_receive_datagram(nullptr, nullptr, 3), 0);
    EXPECT_EQ(crumple_client_take_datagrams(nullptr, nullptr, 0, 0), 0U);
    crumple_client_leave(nullptr);
}

}  // namespace
}  // namespace crumple::client
