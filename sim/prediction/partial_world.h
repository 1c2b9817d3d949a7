#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "sim/prediction/actor_state.h"
#include "sim/prediction/foreseen_damage.h"
#include "sim/prediction/importing.h"
#include "sim/world/world.h"

namespace crumple::sim {

/// A body of the whole world, at the tick to rewind to.
struct ImportedBody {
    BodyId id = BodyId::kNone;
    /// Its pose is that of the record's pivot.
    Placement placement;
    std::optional<ActorState> actor;
};

/// A few bodies of another world, which the real simulation steps ahead of it. Only a client's prediction uses this.
///
/// An entity is spawned from its definition and then made to match its records, so any kind can be imported. Entities
/// keep their ids. Bodies get new ones, but every call here names them as the whole world does.
/// All that it is given may have come from the network: what makes no sense is left out.
class PartialWorld {
public:
    /// Throws InputError.
    explicit PartialWorld(const WorldSettings& settings);

    /// All of the whole world's assets; it takes those that are new. Throws InputError for one that cannot be used.
    void take_assets(const std::vector<Asset>& assets, const LendShape& lend = {});
    /// Every change to the whole world's structure, from nothing.
    void follow(const StructureDelta& delta);

    /// All that commands have set in the whole world. They count from the next rewind.
    void set_flags(std::span<const SetBreakableFlags> flags);

    /// Leaves it with these bodies of `whole` and no others, at this tick.
    void rewind(Tick tick, const Structure& whole, std::span<const ImportedBody> bodies);
    void step(std::span<const Command> commands);

    Tick tick() const { return world_.tick(); }
    /// Its pose is that of the shapes' origin. Nothing if the body was not imported, or has gone since.
    std::optional<BodyMotion> motion(BodyId body) const;
    ActorState actor_state(BodyId body) const;
    /// Whether the body is joined to anything here, or an actor has hit it since the last rewind, itself or through
    /// others.
    bool was_hit(BodyId body) const { return hit_.contains(local_id(body)); }
    /// The same for any of an entity's bodies, or for what one has broken.
    bool was_struck(EntityId entity) const { return struck_.contains(entity); }
    ForeseenDamage damage() const;
    /// An actor's, with those that are foreseen. Null if it has none, or is no actor here.
    const DentRecord* dents_of(BodyId body) const;
    /// For its events. The ids of its bodies are its own.
    const World& world() const { return world_; }

private:
    /// The whole world publishes dents only once a crash is over. Until then an actor keeps those that were foreseen
    /// for it here, or each rewind would find it whole again, and deep inside what it hit.
    struct FreshDents {
        HeapOptional<DentRecord> published;
        std::map<Tick, DentRecord> foreseen;
    };

    BodyRecord with_fresh_dents(BodyRecord record);
    void note_fresh_dents();
    void note_breaks();
    BodyId local_id(BodyId body) const;
    bool spawn(const EntityRecord& entity);
    void drop(EntityId entity);
    void import_entity(const EntityRecord& entity, const std::vector<BodyRecord>& records);
    void import_joint(const JointRecord& joint, const Structure& whole);
    void place(const ImportedBody& body, const BodyRecord& record);

    World world_;
    /// Entities without a body, such as water, that have yet to be spawned. They then stay.
    std::vector<EntityRecord> ambient_;
    /// The records that each entity here was made to match. An entity that a step may have damaged has none.
    std::map<EntityId, std::vector<BodyRecord>> imported_;
    std::map<EntityId, BreakableFlags> flags_;
    /// They are made afresh at each rewind.
    std::vector<EntityId> joints_;
    std::map<BodyId, BodyId> local_ids_;
    /// For each actor.
    std::map<BodyId, FreshDents> fresh_dents_;
    /// By local id, and with the actors.
    std::set<BodyId> hit_;
    /// Their entities.
    std::set<EntityId> struck_;
    /// Since the last rewind. Its pieces are only the debris.
    ForeseenDamage damage_;
};

}  // namespace crumple::sim
