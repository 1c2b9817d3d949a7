#include "protocol/assets/look_set.h"

#include <algorithm>
#include <utility>

#include "protocol/codec/flat.h"

namespace crumple::protocol {
namespace {

bool has_blob(const std::vector<Blob>& blobs, const Digest& digest) {
    return std::ranges::find(blobs, digest, &Blob::digest) != blobs.end();
}

}  // namespace

Digest LookSet::add(Look look) {
    validate(look);
    const auto store = [this](ByteView content) {
        const Digest digest = digest_of(content);
        if (!has_blob(blobs, digest)) blobs.push_back(make_blob(content));
        return digest;
    };
    for (LookImage& image : look.images) image.blob = store(std::exchange(image.bytes, {}));
    return store(encode(look));
}

void LookSet::merge(const LookSet& other) {
    bindings.insert(bindings.end(), other.bindings.begin(), other.bindings.end());
    for (const Blob& blob : other.blobs) {
        if (!has_blob(blobs, blob.digest)) blobs.push_back(blob);
    }
}

void LookSet::forget(std::span<const sim::EntityId> entities) {
    if (entities.empty()) return;
    std::erase_if(bindings, [&](const LookBinding& binding) {
        const auto* entity = std::get_if<sim::EntityId>(&binding.subject);
        return entity != nullptr && std::ranges::binary_search(entities, *entity);
    });
}

Rgb seat_colour(std::size_t seat) {
    // Neighbours in the list are far apart in hue.
    constexpr std::array<Rgb, 16> kPaints{{{200, 32, 32},
                                           {30, 90, 200},
                                           {245, 200, 30},
                                           {30, 150, 70},
                                           {235, 235, 230},
                                           {240, 115, 20},
                                           {30, 180, 205},
                                           {125, 55, 175},
                                           {150, 205, 40},
                                           {235, 105, 165},
                                           {25, 40, 100},
                                           {205, 170, 120},
                                           {15, 110, 105},
                                           {115, 22, 40},
                                           {150, 185, 235},
                                           {48, 48, 52}}};
    return kPaints[seat % kPaints.size()];
}

}  // namespace crumple::protocol

CRUMPLE_DEFINE_TYPE(crumple::protocol::LookSet);
