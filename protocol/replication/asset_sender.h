#pragma once

#include <deque>

#include "protocol/replication/asset_shelf.h"
#include "protocol/transport/link.h"

namespace crumple::protocol {

/// Sends one client what is on the shelf. It answers once for each blob, so no client can make it send more than that.
class AssetSender {
public:
    /// Throws InputError for an answer to what was not offered.
    void receive(const AssetRequest& request);
    /// Call it every tick, before any message that needs an asset.
    void send(const AssetShelf& shelf, Link& link);

    /// Whether all that the client needs to join has been sent, so that a State can follow.
    bool is_ready() const { return is_ready_; }
    /// Whether blobs are on their way. They go at the link's speed, outside the client's budget.
    bool is_downloading() const { return is_downloading_; }

private:
    std::size_t announced_ = 0;
    std::size_t offered_ = 0;
    std::size_t answered_ = 0;
    std::deque<std::size_t> wanted_;
    /// Of the first wanted blob.
    std::size_t parts_sent_ = 0;
    bool is_ready_ = false;
    bool is_downloading_ = false;
};

}  // namespace crumple::protocol
