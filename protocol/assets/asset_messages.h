// How large assets and looks reach a client. The server offers them by hash, the client asks for those that it lacks,
// and their bytes follow in the order offered.
#pragma once

#include "protocol/assets/look_set.h"

namespace crumple::protocol {

struct OfferedBlob {
    Digest digest;
    /// Compressed.
    std::uint32_t bytes = 0;
    /// For a sim::Asset: the one of the Welcome's that it replaces. Any other blob is a look or an image.
    std::optional<sim::AssetId> asset;

    CRUMPLE_FIELDS(OfferedBlob, digest, bytes, asset)
};

struct AssetOffer {
    std::vector<OfferedBlob> blobs;
    std::vector<LookBinding> bindings;

    CRUMPLE_FIELDS(AssetOffer, blobs, bindings)
};

/// The answer for the next `count` blobs of all that have been offered.
struct AssetRequest {
    /// So that it fits in a client's message.
    static constexpr std::uint32_t kMaxCount = 4096;

    std::uint32_t count = 0;
    /// A bit for each, low bits first, which is set for one that the client wants.
    Bytes wanted;

    CRUMPLE_FIELDS(AssetRequest, count, wanted)
};

/// The next bytes of the first wanted blob that is not yet whole. Other messages can pass between two parts.
struct BlobPart {
    Bytes bytes;

    CRUMPLE_FIELDS(BlobPart, bytes)
};

}  // namespace crumple::protocol
