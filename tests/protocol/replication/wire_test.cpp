// Each protocol version is held to the types that it had and to a stream that it wrote. See docs/reference/protocol.md.
#include <filesystem>
#include <fstream>
#include <sstream>

#include <gtest/gtest.h>

#include "protocol/codec/flat.h"
#include "protocol/replication/feed.h"
#include "protocol/replication/motion_decoder.h"
#include "protocol/replication/structure_change.h"
#include "sim/math/hash.h"
#include "tests/support/scripted_world.h"

namespace crumple::protocol {
namespace {

struct KeptStream {
    std::uint64_t fingerprint = 0;
    std::vector<Bytes> from_server;
    std::vector<Bytes> from_client;
    /// Of all that each end read.
    std::uint64_t client_read = 0;
    std::uint64_t server_read = 0;

    CRUMPLE_FIELDS(KeptStream, fingerprint, from_server, from_client, client_read, server_read)
};

/// All that a peer must agree on. Names are not sent, so they are left out.
void add_layout(sim::Hasher& hasher, const Type& type) {
    hasher.add(type.kind, type.is_signed, type.last, type.fraction_bits, type.dimension, type.fixed_count.value_or(0),
               type.may_be_empty, type.members.size(), type.is_numeric() ? type.size : 0);
    if (type.element != nullptr) add_layout(hasher, type.element());
    for (const Member& member : type.members) {
        add_layout(hasher, member.type());
        if (type.kind == Kind::kTable) hasher.add(member.default_hash, member.is_hashed);
    }
}

std::uint64_t fingerprint_of(std::initializer_list<TypeLink> roots) {
    sim::Hasher hasher;
    for (const TypeLink root : roots) add_layout(hasher, root());
    return hasher.result();
}

std::uint64_t wire_fingerprint() {
    return fingerprint_of({type_of<ClientMessage>, type_of<ServerMessage>, type_of<sim::StructureDelta>,
                           type_of<Debris>, type_of<OwnerState::Actor>, type_of<PlayerInput>});
}

/// Decodes all that a server sends, as a client does.
class ClientEnd {
public:
    void receive(ByteView packet, Time now) {
        const Link::Received received = link.receive(packet, now);
        for (const Bytes& message : received.messages) read_message(message);
        if (received.frame.empty() || !motion_) return;
        WireReader in(received.frame);
        const FrameExtras extras = read_extras(in);
        if (extras.owner) read.add(extras.owner->actors, extras.owner->others);
        owner_states += extras.owner ? 1 : 0;
        const sim::Tick tick = read_motion(in.rest());
        if (!extras.hits.empty()) read_hits(decode_hits(extras.hits, tick));
    }

    Link link{kMaxServerMessageBytes, {}};
    sim::Hasher read;
    std::size_t changes = 0;
    std::size_t samples = 0;
    std::size_t hits = 0;
    std::size_t owner_states = 0;

private:
    void read_message(ByteView bytes) {
        const auto envelope = static_cast<Envelope>(bytes.front());
        if (envelope == Envelope::kStructureChange) {
            read_change(bytes.subspan(1));
            return;
        }
        if (envelope == Envelope::kHits) return read_hits(decode_hit_message(bytes.subspan(1)));
        const ServerMessage message = read_server_message(envelope, bytes.subspan(1));
        read.add(message);
        if (const auto* welcome = std::get_if<Welcome>(&message.content)) settings_ = welcome->settings;
        if (const auto* state = std::get_if<State>(&message.content)) {
            const sim::Tick tick = read_change(state->structure);
            motion_.emplace(MotionRules(settings_), tick);
            read_motion(state->motion);
            link.send_message(share(write_message(ClientMessage{StateReceived{tick}})));
        }
    }

    sim::Tick read_change(ByteView bytes) {
        const StructureChange change = change_coder_.decode(bytes, structure_);
        structure_.apply(change.delta);
        EXPECT_EQ(short_checksum(structure_), change.checksum) << "at tick " << change.tick;
        // The bytes hold what is only drawn, which a hash leaves out.
        read.add(change.tick, encode(change.delta), change.debris);
        ++changes;
        return change.tick;
    }

    void read_hits(const std::vector<Hit>& list) {
        for (const Hit& hit : list) {
            read.add(static_cast<int>(hit.kind), hit.tick, hit.entities, hit.surfaces, hit.cause, hit.group, hit.name,
                     hit.count);
            for (const double part : hit.point) read.add(static_cast<std::int64_t>(16 * part));
        }
        hits += list.size();
    }

    sim::Tick read_motion(ByteView bytes) {
        const MotionFrame frame = motion_->decode(bytes);
        read.add(frame.tick);
        for (const MotionSample& sample : frame.samples) {
            read.add(sample.body, sample.gait, sample.position_level, sample.rotation_level, sample.tick, sample.pose,
                     sample.velocity, sample.spin);
            for (const WheelSample& wheel : sample.wheels) read.add(wheel.steer, wheel.spin, wheel.drop, wheel.contact);
        }
        samples += frame.samples.size();
        return frame.tick;
    }

    sim::WorldSettings settings_;
    sim::Structure structure_;
    ChangeCoder change_coder_;
    std::optional<MotionDecoder> motion_;
};

ClientEnd read_as_client(const std::vector<Bytes>& packets) {
    ClientEnd client;
    for (const Bytes& packet : packets) client.receive(packet, {});
    return client;
}

/// The client sends one packet with input in each tick.
std::uint64_t read_as_server(const std::vector<Bytes>& packets) {
    Link link(kMaxClientMessageBytes, {});
    InputBuffer inputs(60);
    sim::Hasher read;
    sim::Tick tick = 0;
    for (const Bytes& packet : packets) {
        const Link::Received received = link.receive(packet, {});
        for (const Bytes& message : received.messages) read.add(read_client_message(message));
        if (received.frame.empty()) continue;
        inputs.receive(received.frame, tick);
        read.add(inputs.next(tick++));
    }
    return read.result();
}

KeptStream record_stream() {
    const sim::Scene scene = testing::load_text(R"(
body = [{ name = "ground", motion = "static", shape.box = [99, 1, 99], position = [0, -0.5, 0] },
        { name = "ball", shape.sphere = 0.3, position = [4, 3, 0] }]
breakable = [{ name = "wall", shape.box = [3, 2, 0.3], position = [0, 1, 9], material = "brick", fracture.pieces = 12 }]
vehicle = [{ name = "car", type = "sedan", velocity = [0, 0, 20] }]
character = [{ name = "walker", position = [3, 0, 2], seat = false }]
joint = [{ name = "rope", type = "rope", body = "ball", position = [5, 5, 0] }]
flag = [{ name = "flag", position = [-5, 3, 0] }]
command = [{ tick = 20, set_data = { key = "score", value = "7" } }, { tick = 70, remove = { target = "ball" } }]
)")
                                 .scene;
    KeptStream kept{wire_fingerprint()};
    sim::World world(scene);
    Broadcast broadcast(world);
    ClientEnd client;
    InputSender inputs;
    Time now;
    Feed feed(
        {.seat = *world.find_entity("car")},
        [&](ByteView packet) { client.receive(kept.from_server.emplace_back(packet.begin(), packet.end()), now); },
        now);
    client.link.send_message(
        share(write_message(ClientMessage{Hello{kProtocolVersion, sim::kSimulationRevision, true}})));
    for (sim::Tick tick = 0; tick < 90; ++tick) {
        now += std::chrono::microseconds(16'667);
        inputs.set(tick,
                   {.throttle = static_cast<std::int8_t>(tick / 10), .buttons = static_cast<std::uint16_t>(tick / 30)});
        client.link.update(now);
        const auto clock = static_cast<double>(tick);
        client.link.flush(now, {inputs.newest(), inputs.encode({clock, tick, clock})}, [&](ByteView packet) {
            feed.receive(kept.from_client.emplace_back(packet.begin(), packet.end()), now);
        });
        world.step(testing::commands_at(scene, tick));
        broadcast.observe(world);
        feed.on_step(broadcast, now);
    }
    EXPECT_EQ(feed.dismissal(), "");
    kept.client_read = client.read.result();
    kept.server_read = read_as_server(kept.from_client);
    return kept;
}

void expect_to_read_as_it_did(const KeptStream& kept) {
    const ClientEnd client = read_as_client(kept.from_server);
    EXPECT_EQ(client.read.result(), kept.client_read);
    EXPECT_EQ(read_as_server(kept.from_client), kept.server_read);
    EXPECT_GT(client.changes, 4U);
    EXPECT_GT(client.samples, 30U);
    EXPECT_GT(client.hits, 0U);
    EXPECT_GT(client.owner_states, 5U);
}

TEST(Wire, ChangesOnlyWithTheProtocolVersion) {
    const std::string name = "version_" + std::to_string(kProtocolVersion) + ".stream";
    const std::filesystem::path file =
        std::filesystem::path(CRUMPLE_SOURCE_DIR "/tests/protocol/replication/data") / name;
    if (!exists(file)) {
        const Bytes fresh = encode(record_stream());
        std::ofstream(name, std::ios::binary).write(reinterpret_cast<const char*>(fresh.data()), std::ssize(fresh));
        FAIL() << "A new version needs a stream. Move " << std::filesystem::absolute(name) << " to " << file;
    }
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    const auto kept = decode<KeptStream>(Bytes(text.view().begin(), text.view().end()));
    SCOPED_TRACE("A peer of this version would misread the stream. If the change is meant, raise kProtocolVersion.");
    ASSERT_EQ(wire_fingerprint(), kept.fingerprint);
    expect_to_read_as_it_did(kept);
}

TEST(Wire, AFreshStreamReadsAsItWasWritten) { expect_to_read_as_it_did(record_stream()); }

template <class First, int kDefault = 0>
struct OneField {
    First first{kDefault};
    CRUMPLE_FIELDS(OneField, first)
};

struct TwoFields {
    std::int32_t renamed = 0;
    bool second = false;
    CRUMPLE_FIELDS(TwoFields, renamed, second)
};

TEST(Wire, TheFingerprintSeesAFieldsTypeScaleDefaultAndPresence) {
    const std::set<std::uint64_t> fingerprints{
        fingerprint_of({type_of<OneField<std::int32_t>>}),    fingerprint_of({type_of<OneField<std::int16_t>>}),
        fingerprint_of({type_of<OneField<std::uint32_t>>}),   fingerprint_of({type_of<OneField<sim::Tuning>>}),
        fingerprint_of({type_of<OneField<std::int32_t, 1>>}), fingerprint_of({type_of<TwoFields>})};
    EXPECT_EQ(fingerprints.size(), 6U);
}

}  // namespace
}  // namespace crumple::protocol
