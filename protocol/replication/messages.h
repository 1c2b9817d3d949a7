#pragma once

#include <map>
#include <string>
#include <variant>

#include "protocol/assets/asset_messages.h"
#include "protocol/bytes.h"
#include "protocol/codec/type.h"
#include "protocol/replication/control_locks.h"
#include "sim/core/assets.h"
#include "sim/core/settings.h"
#include "sim/core/structure.h"

// What travels on a link's reliable channel.

namespace crumple::protocol {

/// Rises whenever an older peer would misread the stream, as it would a new field in a record of the structure.
/// The Wire tests hold each version to its types and to a kept stream.
inline constexpr std::uint32_t kProtocolVersion = 5;
inline constexpr std::size_t kMaxClientMessageBytes = 1024;
/// Before and after decompression.
inline constexpr std::size_t kMaxServerMessageBytes = std::size_t{512} << 20U;

/// A client's first message.
struct Hello {
    std::uint32_t protocol_version = 0;
    std::uint32_t simulation_revision = 0;
    /// It wants owner state, which it gets if it has a seat and the server's revision.
    bool predicts = false;

    CRUMPLE_FIELDS(Hello, protocol_version, simulation_revision, predicts)
};

/// The client has the State of this tick, so motion can build on it.
struct StateReceived {
    sim::Tick tick = 0;

    CRUMPLE_FIELDS(StateReceived, tick)
};

/// The client's structure failed its checksum at this tick, and it wants a new State.
struct Mismatch {
    sim::Tick tick = 0;

    CRUMPLE_FIELDS(Mismatch, tick)
};

/// Where a client without a seat is looking from. The stream is most exact near it.
struct Viewpoint {
    sim::WorldPoint position;

    CRUMPLE_FIELDS(Viewpoint, position)
};

/// A game's own, in either direction.
struct GameMessage {
    static constexpr std::size_t kMaxFromClient = 900;
    static constexpr std::size_t kMaxFromServer = 65'536;
    /// From one client.
    static constexpr int kMaxPerSecond = 120;
    Bytes data;

    CRUMPLE_FIELDS(GameMessage, data)
};

struct ClientMessage {
    std::variant<Hello, StateReceived, Mismatch, AssetRequest, Viewpoint, GameMessage> content;

    CRUMPLE_FIELDS(ClientMessage, content)
};

/// The server's last message, in words for the player. Like Hello, it reads the same in every protocol version.
struct Farewell {
    std::string reason;

    CRUMPLE_FIELDS(Farewell, reason)
};

/// What stays true for the rest of a session.
struct Welcome {
    std::uint32_t simulation_revision = 0;
    sim::WorldSettings settings;
    /// A large one may be left as the default, and be in the AssetOffer that follows.
    std::vector<sim::Asset> assets;

    CRUMPLE_FIELDS(Welcome, simulation_revision, settings, assets)
};

/// The present, in place of whatever the client knew.
struct State {
    /// kNone for a spectator.
    sim::EntityId seat = sim::EntityId::kNone;
    /// The StructureChange that leads here from nothing.
    Bytes structure;
    /// A keyframe of the same tick.
    Bytes motion;

    CRUMPLE_FIELDS(State, seat, structure, motion)
};

/// Assets that the world has gained, to follow those that the client has. They come before any record that uses them.
struct MoreAssets {
    std::vector<sim::Asset> assets;

    CRUMPLE_FIELDS(MoreAssets, assets)
};

/// The first message after a hello: a ResumeCredential, and its terms.
struct Resumption {
    std::array<std::uint8_t, 32> key{};
    Bytes sealed;
    std::uint32_t epoch = 0;
    /// For how long a silence the client's place is kept.
    std::uint32_t seconds = 0;

    CRUMPLE_FIELDS(Resumption, key, sealed, epoch, seconds)
};

/// In place of the last list. See contact_points.h.
struct Contacts {
    Bytes points;

    CRUMPLE_FIELDS(Contacts, points)
};

/// How fast the session's clock runs, sent when that changes. It is under 100 while the server cannot keep up.
struct ClockSpeed {
    std::uint8_t percent = 100;

    CRUMPLE_FIELDS(ClockSpeed, percent)
};

/// How things break now, in place of the welcome's settings and of the last such message.
struct Retuning {
    sim::BreakTuning breaking;
    std::vector<sim::TunePreset> presets;
    /// In place of those that these instances were spawned with.
    std::vector<sim::SetBreakableFlags> flags;

    CRUMPLE_FIELDS(Retuning, breaking, presets, flags)
};

/// Changes to the data that the rules keep for this client's player or their team. An empty value removes the key.
struct OwnData {
    std::vector<sim::DataRecord> changes;

    void apply_to(std::map<std::string, std::string>& data) const {
        for (const auto& [key, value] : changes) value.empty() ? void(data.erase(key)) : void(data[key] = value);
    }

    CRUMPLE_FIELDS(OwnData, changes)
};

struct ServerMessage {
    std::variant<Farewell, Welcome, State, MoreAssets, AssetOffer, BlobPart, Resumption, Contacts, GameMessage,
                 ClockSpeed, Retuning, OwnData, ControlLocks>
        content;

    CRUMPLE_FIELDS(ServerMessage, content)
};

/// The first byte of what a server sends. Changes and hits are frequent and small, so a table would cost more than they
/// do.
enum class Envelope : std::uint8_t { kMessage, kCompressedMessage, kStructureChange, kHits };

Bytes enveloped(Envelope envelope, ByteView content);

Bytes write_message(const ClientMessage& message);
/// With its envelope.
Bytes write_message(const ServerMessage& message);

/// Both throw InputError.
ClientMessage read_client_message(ByteView bytes);
ServerMessage read_server_message(Envelope envelope, ByteView content);

}  // namespace crumple::protocol

CRUMPLE_DECLARE_TYPE(crumple::protocol::ClientMessage);
CRUMPLE_DECLARE_TYPE(crumple::protocol::ServerMessage);
CRUMPLE_DECLARE_TYPE(crumple::protocol::Welcome);
