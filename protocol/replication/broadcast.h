#pragma once

#include "protocol/assets/asset_shelf.h"
#include "protocol/replication/motion_board.h"
#include "protocol/transport/reliable_stream.h"

namespace crumple::protocol {

/// The part of replicating a world that is the same for every client, and so is done once.
class Broadcast {
public:
    explicit Broadcast(const sim::World& world, const LookSet& looks = {});

    /// Call it after every step.
    void observe(const sim::World& world);

    AssetShelf& assets() { return assets_; }
    /// The message for the last step, or null if that changed no structure.
    const SharedBytes& change() const { return change_; }
    /// The present structure, for a State.
    const Bytes& whole_structure();
    const MotionBoard& motion() const { return motion_; }
    /// kNone if the entity has gone.
    sim::BodyId main_body_of(sim::EntityId entity) const;

private:
    AssetShelf assets_;
    SharedBytes change_;
    /// A copy, because a change is coded against the records that the world has already replaced.
    sim::Structure structure_;
    Bytes whole_structure_;
    MotionBoard motion_;
};

}  // namespace crumple::protocol
