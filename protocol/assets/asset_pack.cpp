#include "protocol/assets/asset_pack.h"

#include <algorithm>

#include "crumple/error.h"
#include "protocol/codec/flat.h"

namespace crumple::protocol {
namespace {

constexpr std::array<std::uint8_t, 8> kPackSignature{0x89, 'C', 'R', 'P', 'A', 'K', '\r', '\n'};

}  // namespace

Bytes write_pack(const AssetPack& pack) {
    Bytes file = encode(pack);
    file.insert(file.begin(), kPackSignature.begin(), kPackSignature.end());
    return file;
}

AssetPack read_pack(ByteView file) {
    if (file.size() < kPackSignature.size() || !std::ranges::equal(file.first(kPackSignature.size()), kPackSignature)) {
        throw InputError("is not a pack that `crumple bake` wrote");
    }
    return decode<AssetPack>(file.subspan(kPackSignature.size()));
}

}  // namespace crumple::protocol

CRUMPLE_DEFINE_TYPE(crumple::protocol::AssetPack);
