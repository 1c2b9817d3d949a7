#pragma once

#include <span>

#include "client/effects/debris/dust.h"
#include "client/effects/debris/fragments.h"
#include "client/effects/scene_colliders.h"
#include "protocol/replication/debris.h"

namespace crumple::client {

/// What breaks and hits leave behind for a while: shards, debris and dust.
class SceneDebris {
public:
    static constexpr std::size_t kMostContactsInAFrame = 16;

    /// The blueprint is its entity's.
    void add_debris(const protocol::Debris& debris, const sim::Blueprint& blueprint, const ShownScene& scene);
    /// For a body that has just broken off.
    void raise_dust(const BodyProxy& body);
    void update(const FrameContext& context, std::span<const Hit> hits);

    /// Tells the scene of the loudest contacts of the last update.
    void report_contacts(const SceneColliders& colliders, ShownScene& scene);

    Fragments& fragments() { return fragments_; }

private:
    void raise_dust(const Place& place, float radius, glm::vec3 velocity, Colour colour);

    Fragments fragments_;
    Dust dust_;
    /// As of the last update.
    Visibility visibility_;
    int puffs_this_frame_ = 0;
};

}  // namespace crumple::client
