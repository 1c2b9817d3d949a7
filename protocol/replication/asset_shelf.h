#pragma once

#include <map>
#include <set>

#include "protocol/assets/asset_messages.h"
#include "protocol/transport/reliable_stream.h"

namespace crumple::sim {
class World;
}

namespace crumple::protocol {

/// A session's assets and looks as messages, which are made once for all of its clients.
class AssetShelf {
public:
    /// One that every client is sent.
    struct Announcement {
        SharedBytes message;
        /// How many blobs it and those before it offer.
        std::size_t blobs_offered = 0;
        /// If it does nothing but bind looks to entities, those of them that are still there.
        std::vector<sim::EntityId> entities;
    };

    AssetShelf(const sim::World& world, const LookSet& looks);

    /// Call it after every step.
    void observe(const sim::World& world);
    void add_looks(const LookSet& looks) { offer({}, looks); }
    /// Of entities that have gone, in order. Or a joiner would be sent the looks of all that was ever spawned.
    void forget_looks(std::span<const sim::EntityId> entities);

    /// By number: the Welcome, then every offer and MoreAssets that still matters.
    const std::map<std::size_t, Announcement>& announcements() const { return announcements_; }
    /// The BlobParts of the blob that was offered at this place.
    const std::vector<SharedBytes>& parts_of(std::size_t blob) const { return parts_[blob]; }

private:
    OfferedBlob shelve(const Blob& blob);
    void offer(AssetOffer offer, const LookSet& looks);

    std::map<std::size_t, Announcement> announcements_;
    std::size_t next_number_ = 0;
    std::vector<std::vector<SharedBytes>> parts_;
    std::set<Digest> looks_offered_;
    std::size_t asset_count_;
};

}  // namespace crumple::protocol
