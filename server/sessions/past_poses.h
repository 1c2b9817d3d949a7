#pragma once

#include <deque>
#include <map>

#include "sim/world/world.h"

namespace crumple::server {

/// Where bodies were in the last moments, so that a ray can meet what a player saw. Its cost follows moving bodies.
class PastPoses {
public:
    /// An older view is judged as of this long ago.
    static constexpr double kMaxSeconds = 0.5;

    explicit PastPoses(const sim::World& world);

    /// Call it after every step.
    void observe(const sim::World& world);

    /// Turns a Raycast or Shot into a command that has, in the present, the result that it had at `tick`.
    /// Bodies have their present shapes, and the shooter's main body is passed through. Others are returned as they
    /// are.
    sim::Command judge(const sim::World& world, const sim::Command& command, double tick, sim::EntityId shooter) const;

private:
    struct Placed {
        sim::BodyId body = sim::BodyId::kNone;
        sim::Pose pose;
    };

    Placed& latest_of(sim::BodyId body);
    /// Of the bodies that have moved since.
    std::map<sim::BodyId, sim::Pose> poses_at(const sim::World& world, double tick) const;

    /// By slot.
    std::vector<Placed> latest_;
    /// For each recent step, oldest first: the bodies that it moved, as they were before it.
    std::deque<std::vector<Placed>> steps_;
};

}  // namespace crumple::server
