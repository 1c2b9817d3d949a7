// A file of blobs that a game ships, so that its players need not download them.
#pragma once

#include "protocol/assets/blob.h"
#include "protocol/codec/type.h"

namespace crumple::protocol {

struct AssetPack {
    std::vector<Blob> blobs;

    CRUMPLE_FIELDS(AssetPack, blobs)
};

Bytes write_pack(const AssetPack& pack);
/// Throws InputError. It leaves each blob to be checked against its digest when it is used.
AssetPack read_pack(ByteView file);

}  // namespace crumple::protocol

CRUMPLE_DECLARE_TYPE(crumple::protocol::AssetPack);
