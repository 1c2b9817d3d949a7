#include "protocol/replication/asset_shelf.h"

#include <algorithm>

#include "protocol/codec/compression.h"
#include "protocol/codec/flat.h"
#include "protocol/replication/messages.h"
#include "sim/world/world.h"

namespace crumple::protocol {
namespace {

/// Up to this much, compressed, comes sooner than the answer to an offer would.
constexpr std::size_t kMostInWelcome = std::size_t{48} << 10U;
/// A smaller asset would cost nearly as much to offer as to send.
constexpr std::size_t kLeastOffered = 1024;
constexpr std::size_t kBlobPartBytes = std::size_t{8} << 10U;

}  // namespace

AssetShelf::AssetShelf(const sim::World& world, const LookSet& looks) : asset_count_(world.assets().size()) {
    Welcome welcome{sim::kSimulationRevision, world.settings(), world.assets()};
    AssetOffer large;
    if (compress(encode(welcome), 1).size() > kMostInWelcome) {
        for (std::size_t id = 0; id < welcome.assets.size(); ++id) {
            const Bytes content = encode(welcome.assets[id]);
            if (content.size() < kLeastOffered) continue;
            large.blobs.push_back(shelve(make_blob(content)));
            large.blobs.back().asset = static_cast<sim::AssetId>(id);
            welcome.assets[id] = {};
        }
    }
    announcements_[next_number_++] = {share(write_message({std::move(welcome)}))};
    offer(std::move(large), looks);
}

void AssetShelf::observe(const sim::World& world) {
    const std::vector<sim::Asset>& assets = world.assets();
    if (assets.size() <= asset_count_) return;
    const auto first = assets.begin() + static_cast<std::ptrdiff_t>(asset_count_);
    announcements_[next_number_++] = {share(write_message({MoreAssets{{first, assets.end()}}})), parts_.size()};
    asset_count_ = assets.size();
}

OfferedBlob AssetShelf::shelve(const Blob& blob) {
    std::vector<SharedBytes>& parts = parts_.emplace_back();
    for (ByteView rest = blob.compressed; !rest.empty();) {
        const ByteView part = rest.first(std::min(rest.size(), kBlobPartBytes));
        parts.push_back(share(write_message({BlobPart{{part.begin(), part.end()}}})));
        rest = rest.subspan(part.size());
    }
    return {blob.digest, static_cast<std::uint32_t>(blob.compressed.size())};
}

void AssetShelf::offer(AssetOffer offer, const LookSet& looks) {
    for (const Blob& blob : looks.blobs) {
        if (looks_offered_.insert(blob.digest).second) offer.blobs.push_back(shelve(blob));
    }
    offer.bindings = looks.bindings;
    if (offer.blobs.empty() && offer.bindings.empty()) return;
    std::vector<sim::EntityId> entities;
    for (const LookBinding& binding : offer.bindings) {
        if (const auto* entity = std::get_if<sim::EntityId>(&binding.subject)) entities.push_back(*entity);
    }
    if (!offer.blobs.empty() || entities.size() != offer.bindings.size()) entities.clear();
    announcements_[next_number_++] = {share(write_message({std::move(offer)})), parts_.size(), std::move(entities)};
}

void AssetShelf::forget_looks(std::span<const sim::EntityId> entities) {
    const auto is_gone = [&](sim::EntityId entity) { return std::ranges::binary_search(entities, entity); };
    for (auto at = announcements_.begin(); !entities.empty() && at != announcements_.end();) {
        std::vector<sim::EntityId>& own = at->second.entities;
        at = std::erase_if(own, is_gone) > 0 && own.empty() ? announcements_.erase(at) : std::next(at);
    }
}

}  // namespace crumple::protocol
