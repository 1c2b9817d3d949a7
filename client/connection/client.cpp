#include "crumple/client.h"

#include "client/connection/connection.h"
#include "client/connection/datagram_queues.h"
#include "client/connection/udp_port.h"
#include "protocol/transport/fake_path.h"

namespace crumple {
namespace {

/// So that a flood cannot hold up the game's frame.
constexpr int kMaxDatagramsPerUpdate = 1024;
constexpr double kMaxAddedMs = 10'000;

protocol::PathConditions one_way(const ClientOptions& options) {
    const auto within = [](double value, double limit) { return value >= 0 && value <= limit; };
    if (!within(options.added_latency_ms, kMaxAddedMs) || !within(options.added_jitter_ms, kMaxAddedMs) ||
        !within(options.added_loss_percent, 100)) {
        throw InputError("added latency and jitter must be 0 to 10000 ms, and added loss 0 to 100 percent");
    }
    return {.delay = protocol::from_seconds(options.added_latency_ms / 2000),
            .jitter = protocol::from_seconds(options.added_jitter_ms / 2000),
            .loss = options.added_loss_percent / 100};
}

}  // namespace

struct Client::Implementation {
    Implementation(protocol::ByteView token, const ClientOptions& options)
        : port(options.own_transport ? nullptr : std::make_unique<client::UdpPort>()),
          outward(one_way(options), protocol::random_id()),
          inward(one_way(options), protocol::random_id()),
          connection(
              token, options,
              [this](const protocol::Address& to, protocol::ByteView bytes) {
                  outward.send({.to = to, .bytes = {bytes.begin(), bytes.end()}}, protocol::steady_now());
              },
              protocol::steady_now()) {
        connection.configure(options.assets);
        transmit(protocol::steady_now());
    }

    ~Implementation() { leave(); }

    void leave() {
        connection.leave();
        transmit(protocol::Time::max());
    }

    void transmit(protocol::Time until) {
        while (auto datagram = outward.receive(until)) {
            port ? port->send(datagram->to, datagram->bytes) : queues.send(std::move(*datagram));
        }
    }

    void update() {
        const protocol::Time now = protocol::steady_now();
        for (int i = 0; i < kMaxDatagramsPerUpdate; ++i) {
            auto datagram = port ? port->receive() : queues.receive();
            if (!datagram) {
                break;
            }
            inward.send(std::move(*datagram), now);
        }
        while (const auto datagram = inward.receive(now)) {
            connection.receive(datagram->from, datagram->bytes, now);
        }
        connection.update(now);
        messages = connection.take_game_messages();
        transmit(protocol::steady_now());
    }

    /// Null if the game carries the datagrams, through the queues.
    std::unique_ptr<client::UdpPort> port;
    client::DatagramQueues queues;
    protocol::FakePath outward;
    protocol::FakePath inward;
    client::Connection connection;
    std::vector<protocol::Bytes> messages;
};

Client::Client(std::span<const std::uint8_t> token, const ClientOptions& options)
    : implementation_(std::make_unique<Implementation>(token, options)) {}
Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

void Client::update() { implementation_->update(); }
void Client::leave() { implementation_->leave(); }

bool Client::receive_datagram(std::span<const std::uint8_t> bytes) {
    return !implementation_->port && implementation_->queues.deliver(bytes);
}

std::span<const OutgoingDatagram> Client::take_datagrams(std::size_t limit) {
    return implementation_->queues.take(limit);
}

std::size_t Client::waiting_datagrams() const { return implementation_->queues.waiting(); }
void Client::set_input(const Input& input) { implementation_->connection.set_input(input); }

void Client::set_viewpoint(const std::array<double, 3>& position) {
    implementation_->connection.set_viewpoint(position);
}

void Client::set_conditions(double latency_ms, double jitter_ms, double loss_percent) {
    const protocol::PathConditions path =
        one_way({.added_latency_ms = latency_ms, .added_jitter_ms = jitter_ms, .added_loss_percent = loss_percent});
    implementation_->outward.set_conditions(path);
    implementation_->inward.set_conditions(path);
}

bool Client::send_message(std::span<const std::uint8_t> data) {
    return implementation_->connection.send_game_message(data);
}

std::span<const std::vector<std::uint8_t>> Client::messages() const { return implementation_->messages; }
std::span<const Contact> Client::contacts() const { return implementation_->connection.contacts(); }
ClientStatus Client::status() const { return implementation_->connection.status(); }
const std::string& Client::end_reason() const { return implementation_->connection.end_reason(); }
double Client::server_speed() const { return implementation_->connection.server_speed(); }
double Client::join_progress() const { return implementation_->connection.join_progress(); }
LinkStatistics Client::statistics() const { return implementation_->connection.statistics(); }
std::optional<std::uint32_t> Client::seat() const { return implementation_->connection.seat(); }
double Client::tick() const { return implementation_->connection.tick(); }

const View& Client::view() const { return implementation_->connection.view(); }
std::span<const Entity> Client::entities() const { return view().entities(); }
std::span<const Body> Client::bodies() const { return view().bodies(); }
std::span<const Flag> Client::flags() const { return view().flags(); }
std::span<const Hit> Client::hits() const { return view().hits(); }
std::string Client::data(const std::string& key) const { return view().data(key); }
const std::map<std::string, std::string>& Client::own_data() const { return implementation_->connection.own_data(); }
const Entity* Client::find_entity(std::uint32_t id) const { return view().find_entity(id); }
const Body* Client::find_body(std::uint32_t id) const { return view().find_body(id); }

}  // namespace crumple
