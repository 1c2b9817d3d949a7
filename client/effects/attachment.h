#pragma once

#include <optional>

#include "client/effects/effect_asset.h"
#include "client/effects/scene_colliders.h"

namespace crumple::client {

/// The entity that a definition hangs from, and the way from its owner's frame to that entity's.
class Attachment {
public:
    /// Nothing if the entity that it names is not there.
    static std::optional<Attachment> find(const protocol::HolderDef& def, sim::EntityId owner, ShownScene& scene);

    /// The owner's frame in the holder's, as they were both spawned. If the holder is the world, it is in the world.
    const Frame& owner_frame() const { return owner_frame_; }
    /// For a point of the holder's frame.
    Anchor anchor_at(glm::vec3 point) const;

private:
    Anchor anchor_;
    Frame owner_frame_;
    /// If each point has to find its own group.
    const sim::Blueprint* blueprint_ = nullptr;
};

/// The frame that stands at `inner` in `outer`.
inline Frame nested(const Frame& outer, const Frame& inner) {
    return outer.nested(offset_between({}, inner.position), inner.rotation);
}

}  // namespace crumple::client
