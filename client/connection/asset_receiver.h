#pragma once

#include <deque>

#include "client/connection/asset_cache.h"
#include "client/view/presentation.h"
#include "protocol/assets/asset_messages.h"
#include "protocol/assets/look_set.h"
#include "sim/core/assets.h"

namespace crumple::client {

/// Gathers assets and looks from the cache and from the server, and begins a scene with those of each Welcome.
/// Each `receive` throws InputError if the server has broken the protocol, or sent bytes that do not fit their hash.
class AssetReceiver {
public:
    explicit AssetReceiver(Presentation& presentation) : presentation_(presentation) {}

    /// Before the first message. Throws InputError for a pack that cannot be read.
    void configure(const AssetOptions& options);

    /// A Welcome's. It starts afresh.
    void begin(std::vector<sim::Asset> assets);
    /// Those of a MoreAssets.
    void receive(std::vector<sim::Asset> assets);
    /// Returns the answers to send.
    std::vector<protocol::AssetRequest> receive(protocol::AssetOffer offer);
    void receive(const protocol::BlobPart& part);
    /// For a State, which comes after all that the simulation needs. The first after a Welcome begins a new scene.
    void finish_joining(const sim::WorldSettings& settings);

    /// Of the bytes that it has asked for since `begin`, from 0 to 1. Nothing if there are none.
    std::optional<double> progress() const;

private:
    void take(const protocol::OfferedBlob& offered, protocol::Blob blob);
    void hand_over_looks();

    Presentation& presentation_;
    AssetCache cache_;
    bool loads_looks_ = true;

    /// Until the State.
    std::optional<std::vector<sim::Asset>> assets_;
    /// They wait for their scene, and for the last download, so that no look is shown without its images.
    protocol::LookSet looks_;
    std::deque<protocol::OfferedBlob> awaited_;
    protocol::Bytes arriving_;
    std::uint64_t bytes_wanted_ = 0;
    std::uint64_t bytes_received_ = 0;
};

}  // namespace crumple::client
