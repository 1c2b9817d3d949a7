#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "protocol/replication/hits.h"
#include "sim/core/assets.h"
#include "sim/core/event.h"
#include "sim/core/structure.h"

namespace crumple::sim {
class World;
}

namespace crumple::protocol {

/// One step, as both a world and a log's state track have it.
struct HitSource {
    sim::Tick tick = 0;
    std::span<const sim::Event> events;
    const sim::StructureDelta& changes;
    /// After the step.
    const sim::Structure& structure;
    const std::vector<sim::Asset>& assets;
    /// An entity's main body, or else any that it has, or kNone.
    std::function<sim::BodyId(sim::EntityId)> body_of;
    /// For a body in the structure.
    std::function<sim::Pose(sim::BodyId)> pose_of;
};

/// Makes hits of the events that a player would hear. A server, a prediction and a playback all use it, so they agree.
class HitFinder {
public:
    /// Each appends those of one step.
    void find(const HitSource& step, std::vector<Hit>& hits);
    void find(const sim::World& world, std::vector<Hit>& hits);

private:
    class Step;
    struct Blow {
        sim::Tick tick = 0;
        sim::ContactEvent contact;
    };

    /// The hardest recent contact of each two entities. A break or a dent has only its cause, and takes the rest from
    /// here.
    std::unordered_map<std::uint64_t, Blow> blows_;
};

}  // namespace crumple::protocol
