#include "protocol/replication/messages.h"

#include <algorithm>

#include "crumple/error.h"
#include "protocol/codec/compression.h"
#include "protocol/codec/flat.h"

namespace crumple::protocol {
namespace {

/// A Welcome is compressed once for a session, so it can afford a slow level unless it is large.
int compression_level(std::size_t bytes) { return bytes < (2 << 20) ? 15 : 5; }

}  // namespace

Bytes enveloped(Envelope envelope, ByteView content) {
    Bytes bytes(1 + content.size(), static_cast<std::uint8_t>(envelope));
    std::ranges::copy(content, bytes.begin() + 1);
    return bytes;
}

Bytes write_message(const ClientMessage& message) { return encode(message); }

Bytes write_message(const ServerMessage& message) {
    const Bytes table = encode(message);
    if (table.size() >= kMaxServerMessageBytes) {
        throw InputError("the scene is over the " + std::to_string(kMaxServerMessageBytes >> 20U) +
                         " MiB that a client takes");
    }
    if (std::holds_alternative<Welcome>(message.content)) {
        return enveloped(Envelope::kCompressedMessage, compress(table, compression_level(table.size())));
    }
    if (std::holds_alternative<MoreAssets>(message.content) || std::holds_alternative<AssetOffer>(message.content)) {
        return enveloped(Envelope::kCompressedMessage, compress(table));
    }
    return enveloped(Envelope::kMessage, table);
}

ClientMessage read_client_message(ByteView bytes) { return decode<ClientMessage>(bytes); }

ServerMessage read_server_message(Envelope envelope, ByteView content) {
    if (envelope == Envelope::kCompressedMessage) {
        return decode<ServerMessage>(decompress(content, kMaxServerMessageBytes));
    }
    if (envelope != Envelope::kMessage) {
        throw InputError("a message has an unknown envelope");
    }
    return decode<ServerMessage>(content);
}

}  // namespace crumple::protocol

CRUMPLE_DEFINE_TYPE(crumple::protocol::ClientMessage);
CRUMPLE_DEFINE_TYPE(crumple::protocol::ServerMessage);
CRUMPLE_DEFINE_TYPE(crumple::protocol::Welcome);
