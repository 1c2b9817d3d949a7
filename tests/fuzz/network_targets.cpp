#include <deque>

#include "client/connection/connection.h"
#include "crumple/changes.h"
#include "protocol/codec/flat.h"
#include "protocol/replication/feed.h"
#include "protocol/replication/frame_extras.h"
#include "protocol/replication/motion_decoder.h"
#include "protocol/replication/structure_change.h"
#include "protocol/replication/ticket.h"
#include "protocol/transport/netcode_server.h"
#include "tests/fuzz/target.h"
#include "tests/support/scripted_world.h"

namespace crumple::fuzz {
namespace {

using namespace std::chrono_literals;
using protocol::Address;
using protocol::Link;
using protocol::Time;

constexpr Address kServer{.octets = {192, 0, 2, 1}, .port = 7777};
constexpr Address kClient{.octets = {192, 0, 2, 2}, .port = 7777};
constexpr protocol::UnixSeconds kUnixNow = 1'800'000'000;

/// How deep in the stack a record enters.
enum class Layer : std::uint8_t { kDatagram, kPayload, kMessage, kFrame };
constexpr int kLayers = 4;

/// The lower layers of a server, which pass datagrams to and from one client in memory.
class Wire : protocol::NetcodeServer::Listener {
public:
    Bytes token() const { return protocol::issue_token({.created = kUnixNow, .servers = {kServer}}, protocol::Key{}); }

    protocol::SendDatagram sender() {
        return [this](const Address&, ByteView bytes) { up_.emplace_back(bytes.begin(), bytes.end()); };
    }

    /// Moves the clock on by a tick, and delivers what each side has sent.
    void exchange(client::Connection* connection) {
        now += 16'667us;
        server.update(now, kUnixNow);
        for (const Bytes& datagram : std::exchange(up_, {})) server.receive(kClient, datagram);
        if (connection == nullptr) return;
        for (const Bytes& datagram : std::exchange(down_, {})) connection->receive(kServer, datagram, now);
        connection->update(now);
    }

    Time now;
    std::function<void(ByteView)> take_payload = [](ByteView) {};
    protocol::NetcodeServer server{
        {.public_addresses = {kServer}, .started = kUnixNow},
        [this](const Address&, ByteView bytes) { down_.emplace_back(bytes.begin(), bytes.end()); },
        *this};

private:
    void on_connect(const Address& /*client*/, std::uint64_t /*id*/, const protocol::UserData& /*data*/) override {}
    void on_payload(const Address& /*client*/, ByteView payload) override { take_payload(payload); }
    void on_disconnect(const Address& /*client*/) override {}

    std::vector<Bytes> up_;
    std::vector<Bytes> down_;
};

/// Stands in for a peer's link, which takes no notice of what it is told.
class Sender {
public:
    explicit Sender(Link::SendPacket send) : send_(std::move(send)) {}

    void hear(ByteView packet, Time now) {
        try {
            link_.receive(packet, now);
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it may acknowledge a payload that was made up
        }
    }

    void send(Layer layer, ByteView bytes, Time now) {
        if (layer == Layer::kPayload) return send_(bytes.first(std::min(bytes.size(), protocol::kMaxPayloadBytes)));
        Link::Frame frame;
        if (layer == Layer::kMessage) link_.send_message(protocol::share({bytes.begin(), bytes.end()}));
        if (layer == Layer::kFrame)
            frame.bytes.assign(bytes.begin(), bytes.begin() + std::min(bytes.size(), Link::kMaxFrameBytes));
        link_.update(now);
        link_.flush(now, frame, send_);
    }

    bool is_busy() const { return link_.pending_message_bytes() > 0; }

private:
    Link::SendPacket send_;
    Link link_{protocol::kMaxServerMessageBytes, {}};
};

const sim::Scene& seed_scene() {
    static const sim::Scene scene = testing::on_terrain(testing::load_text(kSeedScene).scene);
    return scene;
}

/// What each side of a short, honest game was sent.
struct Conversation {
    Bytes to_server;
    Bytes to_client;
    Bytes motion;
};

void note_server_message(Conversation& said, ByteView message) {
    const auto envelope = static_cast<protocol::Envelope>(message.front());
    if (envelope == protocol::Envelope::kStructureChange || envelope == protocol::Envelope::kHits) {
        return put_record(said.to_client, Layer::kMessage, message);
    }
    const protocol::ServerMessage decoded = read_server_message(envelope, message.subspan(1));
    put_record(said.to_client, Layer::kMessage, enveloped(protocol::Envelope::kMessage, protocol::encode(decoded)));
    if (const auto* state = std::get_if<protocol::State>(&decoded.content)) {
        put_record(said.motion, protocol::ChangeCoder().decode(state->structure, {}).tick, state->motion);
    }
}

/// Reads packets as their receiver would, but for their acknowledgements, which it has no way to check.
Link::Received overhear(Link& tap, ByteView packet, Time now) {
    // Sent packets for the peer to acknowledge.
    for (int filler = 0; filler < 50; ++filler) tap.flush(now, {0, {0}}, [](ByteView) {});
    return tap.receive(packet, now);
}

Conversation honest_game() {
    Conversation said;
    Wire wire;
    sim::World world(seed_scene());
    protocol::Broadcast broadcast(world);
    Link down_tap(protocol::kMaxServerMessageBytes, {});
    Link up_tap(protocol::kMaxClientMessageBytes, {});
    const auto send_down = [&](ByteView packet) {
        const Link::Received received = overhear(down_tap, packet, wire.now);
        for (const Bytes& message : received.messages) note_server_message(said, message);
        if (!received.frame.empty()) {
            put_record(said.to_client, Layer::kFrame, received.frame);
            protocol::WireReader in(received.frame);
            read_extras(in);
            put_record(said.motion, 0, in.rest());
        }
        wire.server.send_payload(kClient, packet);
    };
    protocol::Feed feed({.seat = *world.find_entity("car")}, send_down, {});
    wire.take_payload = [&](ByteView packet) {
        const Link::Received received = overhear(up_tap, packet, wire.now);
        for (const Bytes& message : received.messages) put_record(said.to_server, Layer::kMessage, message);
        if (!received.frame.empty()) put_record(said.to_server, Layer::kFrame, received.frame);
        feed.receive(packet, wire.now);
    };
    client::Connection connection(wire.token(), {}, wire.sender(), {});
    connection.set_input({.throttle = 1});
    for (sim::Tick played = 0; played < 15; played += connection.status() == ClientStatus::kPlaying ? 1 : 0) {
        wire.exchange(&connection);
        if (connection.status() == ClientStatus::kEnded) throw std::logic_error(connection.end_reason());
        if (connection.status() == ClientStatus::kConnecting) continue;
        world.step(testing::commands_at(seed_scene(), played));
        broadcast.observe(world);
        feed.on_step(broadcast, wire.now);
    }
    return said;
}

/// The server's side: datagrams from anyone, and what a client that has connected can send.
bool run_packet(ByteView input) {
    static const sim::World world(testing::load_text("body = [{ name = 'seat', shape.sphere = 1 }]").scene);
    protocol::Broadcast broadcast(world);
    Wire wire;
    std::deque<Bytes> answers;
    protocol::Feed feed({.seat = sim::EntityId{}},
                        [&](ByteView packet) { answers.emplace_back(packet.begin(), packet.end()); }, {});
    Sender client([&](ByteView packet) { feed.receive(packet, wire.now); });
    for (const auto& [kind, bytes] : records_of(input)) {
        if (const auto layer = static_cast<Layer>(kind % kLayers); layer != Layer::kDatagram) {
            client.send(layer, bytes, wire.now);
        } else {
            wire.server.receive(kClient, bytes);
            protocol::read_token(bytes);
            protocol::UserData data{};
            std::ranges::copy(bytes.first(std::min(bytes.size(), data.size())), data.begin());
            protocol::read_ticket(data);
            protocol::read_claim(data);
        }
        wire.exchange(nullptr);
        feed.next_input(wire.now);
        feed.on_step(broadcast, wire.now);
        for (; !answers.empty(); answers.pop_front()) client.hear(answers.front(), wire.now);
    }
    return !feed.is_dismissed();
}

std::vector<Bytes> packet_seeds() {
    const Bytes token = Wire().token();
    Bytes handshake;
    put_record(handshake, Layer::kDatagram, token);
    put_record(handshake, Layer::kDatagram, write_request(protocol::read_token(token)->request));
    put_record(handshake, Layer::kDatagram, protocol::write_ticket({"default"}));
    Bytes others = honest_game().to_server;
    for (const protocol::ClientMessage& message :
         {protocol::ClientMessage{protocol::Viewpoint{}}, {protocol::GameMessage{{1, 2}}}, {protocol::Mismatch{3}}})
        put_record(others, Layer::kMessage, write_message(message));
    return {handshake, others};
}

/// The client's side: whatever a server sends, through to prediction, effects and drawing.
bool run_client(ByteView input) {
    constexpr int kPatience = 60;
    Wire wire;
    Sender server([&](ByteView packet) { wire.server.send_payload(kClient, packet); });
    wire.take_payload = [&](ByteView packet) { server.hear(packet, wire.now); };
    client::Connection connection(wire.token(), {}, wire.sender(), {});
    while (connection.status() == ClientStatus::kConnecting) wire.exchange(&connection);
    for (const auto& [kind, bytes] : records_of(input)) {
        if (connection.status() == ClientStatus::kEnded) return false;
        if (const auto layer = static_cast<Layer>(kind % kLayers); layer != Layer::kDatagram) {
            server.send(layer, bytes, wire.now);
        } else {
            connection.receive(kServer, bytes, wire.now);
        }
        wire.exchange(&connection);
        for (int wait = 0; wait < kPatience && server.is_busy(); ++wait) {
            server.send(Layer::kFrame, {}, wire.now);
            wire.exchange(&connection);
        }
    }
    const View& view = connection.view();
    static_cast<void>(view.stresses());
    Changes(view).update();
    return !view.drawables().empty() && !view.colliders().empty() && !view.vehicles().empty() &&
           !view.characters().empty();
}

bool run_motion(ByteView input) {
    const std::vector<Record> frames = records_of(input);
    if (frames.empty()) return false;
    protocol::MotionDecoder decoder(protocol::MotionRules(sim::WorldSettings{}), frames.front().kind);
    for (const Record& frame : frames) decoder.decode(frame.bytes);
    return true;
}

}  // namespace

std::vector<Target> network_targets() {
    return {{"packet", run_packet, packet_seeds},
            {"client", run_client, [] { return std::vector<Bytes>{honest_game().to_client}; }},
            {"motion", run_motion, [] { return std::vector<Bytes>{honest_game().motion}; }}};
}

}  // namespace crumple::fuzz
