#pragma once

#include <span>

#include "client/effects/fragments/dust.h"
#include "client/effects/fragments/fragments.h"
#include "client/scene_effects/moment.h"
#include "protocol/effects/debris.h"

namespace crumple::client {

/// What breaks and hits leave behind for a while: shards, debris and dust.
class WorldRubble {
public:
    void clear();
    /// While its entity is still there.
    void add_debris(const protocol::Debris& debris, Stage& stage);
    /// For a body that has just broken off.
    void raise_dust(const StagedBody& body);
    void update(const Moment& moment, std::span<const Hit> hits);

    Fragments& fragments() { return fragments_; }

private:
    void raise_dust(const Place& place, float radius, Float4 velocity, Colour colour);

    Fragments fragments_;
    Dust dust_;
    int puffs_this_frame_ = 0;
};

}  // namespace crumple::client
