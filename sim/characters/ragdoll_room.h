#pragma once

#include "sim/characters/ragdoll_build.h"
#include "sim/dynamics/dynamics.h"

namespace crumple::sim {

/// The walls and heavy bodies around a ragdoll that is about to be made. A pose reaches further than a capsule does,
/// and a limb that began beyond a wall would stay there.
class RagdollRoom {
public:
    /// `inside` is a point on the side of every wall that it is to stay on.
    RagdollRoom(const Dynamics& dynamics, const RagdollBuild& build, const CharacterDef& def, const WorldPoint& inside);

    /// The way out for the first part whose core is in or beyond a surface. `poses` are by part, in the world.
    std::optional<Offset> find_way_out(std::span<const Pose> poses) const;
    /// Moves all the poses together until that is nothing. Returns whether it has come to that.
    bool make_way(std::span<Pose> poses) const;

private:
    std::optional<Offset> way_back(const WorldPoint& from, const WorldPoint& until, Length radius) const;

    const RagdollBuild& build_;
    WorldPoint inside_;
    std::vector<const Body*> walls_;
};

}  // namespace crumple::sim
