#include "client/connection/asset_receiver.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "client/scene/shown_scene.h"
#include "crumple/error.h"
#include "protocol/codec/flat.h"

namespace crumple::client {

void AssetReceiver::configure(const AssetOptions& options) {
    cache_ = AssetCache(options);
    loads_looks_ = options.load_looks;
}

void AssetReceiver::begin(std::vector<sim::Asset> assets) {
    assets_ = std::move(assets);
    looks_ = {};
    awaited_.clear();
    arriving_.clear();
    bytes_wanted_ = bytes_received_ = 0;
}

void AssetReceiver::receive(std::vector<sim::Asset> assets) {
    if (assets_) {
        std::ranges::move(assets, std::back_inserter(*assets_));
    } else {
        presentation_.scene().add_assets(std::move(assets));
    }
}

std::vector<protocol::AssetRequest> AssetReceiver::receive(protocol::AssetOffer offer) {
    std::ranges::move(offer.bindings, std::back_inserter(looks_.bindings));
    std::vector<protocol::AssetRequest> requests;
    for (const protocol::OfferedBlob& offered : offer.blobs) {
        if (offered.bytes == 0 || offered.bytes > protocol::kMaxBlobBytes) throw InputError("an asset's size is wrong");
        if (requests.empty() || requests.back().count == protocol::AssetRequest::kMaxCount) requests.emplace_back();
        protocol::AssetRequest& request = requests.back();
        const std::uint32_t bit = request.count++ % 8;
        if (bit == 0) request.wanted.push_back(0);
        if (!offered.asset && !loads_looks_) continue;
        if (std::optional<protocol::Blob> cached = cache_.find(offered.digest)) {
            take(offered, std::move(*cached));
            continue;
        }
        request.wanted.back() |= static_cast<std::uint8_t>(1U << bit);
        awaited_.push_back(offered);
        bytes_wanted_ += offered.bytes;
    }
    hand_over_looks();
    return requests;
}

void AssetReceiver::receive(const protocol::BlobPart& part) {
    if (awaited_.empty() || arriving_.size() + part.bytes.size() > awaited_.front().bytes) {
        throw InputError("part of an asset came that was not asked for");
    }
    arriving_.insert(arriving_.end(), part.bytes.begin(), part.bytes.end());
    bytes_received_ += part.bytes.size();
    if (arriving_.size() < awaited_.front().bytes) return;
    protocol::Blob blob{awaited_.front().digest, std::exchange(arriving_, {})};
    content_of(blob);
    cache_.keep(blob);
    take(awaited_.front(), std::move(blob));
    awaited_.pop_front();
    if (awaited_.empty()) cache_.trim();
    hand_over_looks();
}

void AssetReceiver::finish_joining(const sim::WorldSettings& settings) {
    if (!assets_) return;
    if (std::ranges::any_of(awaited_, [](const protocol::OfferedBlob& offered) { return offered.asset.has_value(); })) {
        throw InputError("the state came before the assets");
    }
    presentation_.begin_scene(settings, std::move(*assets_));
    assets_.reset();
    hand_over_looks();
}

std::optional<double> AssetReceiver::progress() const {
    if (bytes_wanted_ == 0) return std::nullopt;
    return static_cast<double>(bytes_received_) / static_cast<double>(bytes_wanted_);
}

void AssetReceiver::take(const protocol::OfferedBlob& offered, protocol::Blob blob) {
    if (!offered.asset) {
        looks_.blobs.push_back(std::move(blob));
        return;
    }
    const auto id = static_cast<std::size_t>(*offered.asset);
    if (!assets_ || id >= assets_->size()) throw InputError("an offered asset has no place in the welcome");
    (*assets_)[id] = protocol::decode<sim::Asset>(content_of(blob));
}

void AssetReceiver::hand_over_looks() {
    if (!assets_ && awaited_.empty() && !looks_.empty()) presentation_.scene().add_looks(std::exchange(looks_, {}));
}

}  // namespace crumple::client
