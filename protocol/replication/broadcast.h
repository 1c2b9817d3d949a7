#pragma once

#include "protocol/replication/asset_shelf.h"
#include "protocol/replication/contact_points.h"
#include "protocol/replication/hit_board.h"
#include "protocol/replication/motion_board.h"
#include "protocol/replication/structure_change.h"
#include "protocol/transport/reliable_stream.h"

namespace crumple::protocol {

/// The part of replicating a world that is the same for every client, and so is done once.
class Broadcast {
public:
    /// The world must outlive it.
    explicit Broadcast(const sim::World& world, const LookSet& looks = {});

    /// Call it after every step.
    void observe(const sim::World& world);
    /// Call it after a step with these commands, in case one of them tunes something.
    void observe_tuning(std::span<const sim::Command> commands);
    /// The message for the present tuning, or null while that is the scene's own.
    const SharedBytes& retuning() const { return retuning_; }

    AssetShelf& assets() { return assets_; }
    /// The message for the last step, or null if that changed no structure.
    const SharedBytes& change() const { return change_; }
    /// The present structure, for a State. The changes from then on can be read without the earlier ones.
    const Bytes& whole_structure();
    const MotionBoard& motion() const { return motion_; }
    const HitBoard& hits() const { return hits_; }
    /// kNone if the entity has gone.
    sim::BodyId main_body_of(sim::EntityId entity) const;
    const sim::World& world() const { return world_; }

    /// How long a tick took. Clients are told a running mean.
    void note_tick_time(double seconds) { tick_seconds_ += (seconds - tick_seconds_) / 16; }
    double tick_seconds() const { return tick_seconds_; }

    void set_clock_percent(std::uint8_t percent) { clock_percent_ = percent; }
    std::uint8_t clock_percent() const { return clock_percent_; }

    void show_contacts(bool shown) { shows_contacts_ = shown; }
    bool shows_contacts() const { return shows_contacts_; }
    /// While they are shown, there is a list ten times a second.
    const std::optional<std::vector<ContactPoint>>& contacts() const { return contacts_; }

private:
    void read_tuning();

    const sim::World& world_;
    double tick_seconds_ = 0;
    std::uint8_t clock_percent_ = 100;
    bool shows_contacts_ = false;
    std::optional<std::vector<ContactPoint>> contacts_;
    AssetShelf assets_;
    SharedBytes change_;
    SharedBytes retuning_;
    /// A copy, because a change is coded against the records that the world has already replaced.
    sim::Structure structure_;
    ChangeCoder changes_;
    Bytes whole_structure_;
    MotionBoard motion_;
    HitBoard hits_;
};

}  // namespace crumple::protocol
