#include "client/scene/look_library.h"

#include <utility>

#include "crumple/error.h"
#include "protocol/codec/flat.h"

namespace crumple::client {

void LookLibrary::add(protocol::LookSet looks) {
    for (const protocol::LookBinding& binding : looks.bindings) bindings_.try_emplace(binding.subject, binding);
    std::vector<protocol::Blob> blobs = std::move(looks.blobs);
    for (protocol::Blob& blob : blobs) blobs_.try_emplace(protocol::Digest(blob.digest), std::move(blob));
}

std::optional<protocol::Digest> LookLibrary::look_for(sim::EntityId entity, sim::AssetId asset,
                                                      const std::string& type_name) const {
    if (blobs_.empty()) return std::nullopt;
    for (const Subject& subject : {Subject(entity), type_name.empty() ? Subject(asset) : Subject(type_name)}) {
        const auto found = bindings_.find(subject);
        if (found == bindings_.end()) continue;
        if (const auto& look = found->second.look; look && blobs_.contains(*look)) return look;
    }
    return std::nullopt;
}

std::optional<protocol::Rgb> LookLibrary::colour_for(sim::EntityId entity) const {
    const auto found = bindings_.find(entity);
    return found == bindings_.end() ? std::nullopt : found->second.colour;
}

protocol::Look LookLibrary::unpack(const protocol::Digest& digest) const {
    try {
        auto look = protocol::decode<protocol::Look>(content_of(blobs_.at(digest)));
        validate(look);
        return look;
    } catch (const InputError&) {
        return {};
    }
}

const protocol::Blob* LookLibrary::find(const protocol::Digest& digest) const {
    const auto found = blobs_.find(digest);
    return found == blobs_.end() ? nullptr : &found->second;
}

}  // namespace crumple::client
