#pragma once

#include <deque>
#include <functional>
#include <unordered_set>

#include "client/view/body_track.h"
#include "client/view/shown_world.h"
#include "protocol/replication/motion_decoder.h"
#include "protocol/replication/structure_change.h"

namespace crumple::client {

/// The world as a game should draw it. Structure and motion arrive early and separately; here they wait for their tick.
class WorldView {
public:
    explicit WorldView(ShownWorld& shown) : shown_(&shown) {}
    /// It restarts `shown`, which must outlive it.
    WorldView(const sim::WorldSettings& settings, bool simulate_cloth, ShownWorld& shown);

    void add(protocol::StructureChange change);
    void add(protocol::MotionFrame frame);
    /// The tick never falls. `adjust` runs once the bodies are placed, and before anything that follows them.
    void show(double tick, const std::function<void()>& adjust = {});
    /// A shown body, whose motion the caller may change until the next `show`. Null if there is none.
    Body* borrow(sim::BodyId id);

    const IdList<Entity>& entities() const { return shown_->entities(); }
    const IdList<Body>& bodies() const { return shown_->bodies(); }
    std::span<const Flag> flags() const { return shown_->flags(); }
    std::span<const Hit> hits() const { return shown_->hits(); }
    std::string data(const std::string& key) const { return shown_->view().data(key); }

private:
    struct Tracked {
        BodyTrack track;
        /// A record whose tick has come. It is shown once the body has a sample too.
        std::optional<sim::BodyRecord> unshown_record;
        bool visible = false;
        bool removed = false;
    };

    bool has_motion_for(const sim::StructureDelta& delta) const;
    void apply(sim::StructureDelta delta);
    void show_hits(double tick);
    bool show_body(sim::BodyId id, double tick);

    protocol::MotionRules rules_{sim::WorldSettings{}};
    std::deque<protocol::StructureChange> waiting_;
    std::vector<std::string> surfaces_;
    std::vector<Hit> waiting_hits_;
    sim::Tick newest_change_ = -1;
    std::unordered_map<sim::BodyId, Tracked> tracked_;
    /// The bodies that `show` must visit, so that sleepers cost nothing.
    std::unordered_set<sim::BodyId> active_;

    ShownWorld* shown_;
};

}  // namespace crumple::client
