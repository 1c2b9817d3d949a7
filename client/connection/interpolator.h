#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "client/connection/body_track.h"
#include "client/connection/riders.h"
#include "client/view/presentation.h"
#include "protocol/replication/motion_decoder.h"
#include "protocol/replication/structure_change.h"
#include "sim/characters/character_state.h"
#include "sim/math/id_map.h"

namespace crumple::client {

/// Writes a stream into the shown scene. Structure and motion arrive early and separately; here they wait for their
/// tick.
class Interpolator {
public:
    /// It empties the presentation's scene of records. That scene must outlive it.
    explicit Interpolator(Presentation& presentation);

    void add(protocol::StructureChange change);
    void add(protocol::MotionFrame frame);
    /// The tick never falls. `adjust` runs once the bodies are placed, and before anything that follows them.
    /// `adjust_debris` runs before each piece of debris starts.
    void show(double tick, const std::function<void()>& adjust = {},
              const std::function<void(protocol::Debris&)>& adjust_debris = {});
    /// A shown body, whose motion the caller may change until the next `show`. Null if there is none.
    Body* borrow(sim::BodyId id);
    /// Shows a character on foot with the posture and footing of a predicted state, or without one as the server has
    /// it.
    void foresee(sim::BodyId id, const std::optional<sim::CharacterState>& state);

private:
    struct Tracked {
        /// Set once it has been active.
        sim::BodyId id = sim::BodyId::kNone;
        bool is_active = false;
        BodyTrack track;
        /// A record whose tick has come. It is shown once the body has a sample too.
        std::optional<sim::BodyRecord> unshown_record;
        /// Of the record that is shown, as the server sent it.
        sim::HeapOptional<sim::CharacterRecord> character;
        bool visible = false;
        bool removed = false;
    };

    bool has_motion_for(const sim::StructureDelta& delta) const;
    void apply(sim::StructureDelta delta);
    Tracked& activate(sim::BodyId id);
    bool show_body(Tracked& tracked, double tick);

    Presentation& presentation_;
    ShownScene& scene_;
    protocol::MotionRules rules_;
    Riders riders_;
    std::deque<protocol::StructureChange> waiting_;
    sim::Tick newest_change_ = -1;
    sim::IdMap<sim::BodyId, Tracked> tracked_;
    /// The bodies that `show` must visit, so that sleepers cost nothing.
    std::vector<Tracked*> active_;
};

}  // namespace crumple::client
