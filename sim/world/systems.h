#pragma once

#include "sim/breakables/breakable_system.h"
#include "sim/characters/animation_system.h"
#include "sim/characters/character_system.h"
#include "sim/joints/joint_system.h"
#include "sim/vehicles/vehicle_system.h"
#include "sim/world/body_system.h"
#include "sim/world/shove_system.h"
#include "sim/world/snapshot.h"

namespace crumple::sim {

/// Every feature of one world. This is the only place that knows them all.
class Systems {
public:
    explicit Systems(WorldCore& core);
    Systems(const Systems&) = delete;
    Systems& operator=(const Systems&) = delete;

    /// Of the core too.
    Snapshot save() const;
    /// After the assets have been added. Throws InputError for an impossible state.
    void restore(const Snapshot& snapshot);

    JointSystem joints;
    BodySystem bodies;
    BreakableSystem breakables;
    ShoveSystem shoves;
    DentSystem dents;
    WaterSystem water;
    VehicleSystem vehicles;
    CharacterSystem characters;
    AnimationSystem animations;

private:
    /// Flags, cloth and rope have no bodies. The world only checks them, and passes them on to clients.
    class CosmeticMaker final : public EntityMaker {
    public:
        void check_spawn(const EntityDef& def) const override;
        void spawn(EntityId /*entity*/, const EntityDef& /*def*/) override {}
    };

    EntityMaker& maker_of(const EntityKind& kind);
    void restore_bodies(const Snapshot& snapshot);

    WorldCore& core_;
    CosmeticMaker cosmetics_;
};

}  // namespace crumple::sim
