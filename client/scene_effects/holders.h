#pragma once

#include <optional>

#include "client/scene_effects/stage.h"

namespace crumple::client {

/// The entity that a definition hangs from, and the way from its owner's frame to that entity's.
class Holder {
public:
    /// Nothing if the entity that it names is not there.
    static std::optional<Holder> find(const protocol::HolderDef& def, sim::EntityId owner, Stage& stage);

    /// The owner's frame in the holder's, as they were both spawned. If the holder is the world, it is in the world.
    const Frame& owner_frame() const { return owner_frame_; }
    /// For a point of the holder's frame.
    Anchor anchor_at(Float4 point) const;

private:
    Anchor anchor_;
    Frame owner_frame_;
    /// If each point has to find its own group.
    const GroupSolids* groups_ = nullptr;
};

/// The frame that stands at `inner` in `outer`.
inline Frame nested(const Frame& outer, const Frame& inner) {
    return outer.nested(offset_between({}, inner.position), inner.rotation);
}

}  // namespace crumple::client
