#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "sim/characters/limb_shapes.h"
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
    /// Characters are animated as they were, other bodies their present shapes, and the shooter's main body is
    /// passed through. Others are returned as they are.
    sim::Command judge(const sim::World& world, const sim::Command& command, double tick, sim::EntityId shooter) const;

private:
    struct Placed {
        sim::BodyId body = sim::BodyId::kNone;
        sim::Pose pose;
        /// Of a character.
        std::shared_ptr<const sim::Posing> posing;
    };
    struct Ray;
    struct Hit;

    static Placed placed_now(const sim::World& world, sim::BodyId body);
    static std::optional<Hit> cast(const sim::World& world, const std::map<sim::BodyId, Placed>& moved, const Ray& ray);
    /// Changes each walker from where it was to where clients showed it.
    void show_walkers(const sim::World& world, double tick, std::map<sim::BodyId, Placed>& poses) const;

    Placed& latest_of(sim::BodyId body);
    /// Of the characters, and the bodies that have moved since.
    std::map<sim::BodyId, Placed> poses_at(const sim::World& world, double tick, bool characters_only) const;

    std::set<sim::BodyId> characters_;
    /// By slot.
    std::vector<Placed> latest_;
    /// For each recent step, oldest first: the bodies that it moved, as they were before it.
    std::deque<std::vector<Placed>> steps_;
};

}  // namespace crumple::server
