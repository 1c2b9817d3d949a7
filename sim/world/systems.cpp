#include "sim/world/systems.h"

#include <algorithm>

#include "sim/math/checks.h"
#include "sim/world/scene.h"

namespace crumple::sim {

Systems::Systems(WorldCore& core)
    : joints(core),
      bodies(core),
      breakables(core, joints.set()),
      shoves(core),
      dents(core, joints.set()),
      water(core),
      vehicles(core, dents, water),
      characters(core, joints.set(), breakables.setup().players),
      animations(characters.roster()),
      core_(core) {
    // Their order is part of the simulation: it is the order of every call to them.
    core.connect({&bodies, &breakables, &shoves, &vehicles, &dents, &water, &characters, &animations, &joints},
                 [this](const EntityKind& kind) -> EntityMaker& { return maker_of(kind); });
}

// It has no case for "any other", so a kind of entity that nothing makes does not compile.
EntityMaker& Systems::maker_of(const EntityKind& kind) {
    return *kind.visit(Overloaded{
        [this](const BodyDef&) -> EntityMaker* { return &bodies; },
        [this](const BreakableDef&) -> EntityMaker* { return &breakables; },
        [this](const VehicleDef&) -> EntityMaker* { return &vehicles; },
        [this](const FlagDef&) -> EntityMaker* { return &cosmetics_; },
        [this](const JointDef&) -> EntityMaker* { return &joints; },
        [this](const WaterDef&) -> EntityMaker* { return &water; },
        [this](const CharacterDef&) -> EntityMaker* { return &characters; },
        [this](const EffectDef&) -> EntityMaker* { return &cosmetics_; },
    });
}

void Systems::CosmeticMaker::check_spawn(const EntityDef& def) const {
    const auto* flag = def.kind.get_if<FlagDef>();
    if (flag == nullptr) return;
    for (const Length side : {flag->width, flag->height}) {
        require_within(side, Length{1}, limits::kMaxStaticSize, "a flag's sides must be above 0, and at most 4,096 m");
    }
    for (const int particles : {flag->columns, flag->rows}) {
        require_within(particles, 2, 256, "a flag must have from 2 to 256 particles on each side");
    }
}

Snapshot Systems::save() const {
    return {.tick = core_.tick(),
            .settings = core_.settings(),
            .assets = core_.assets(),
            .structure = core_.structure().whole(),
            .next_entity = core_.next_entity(),
            .random = core_.random(),
            .dynamics = core_.dynamics().save(),
            .vehicles = vehicles.save(),
            .dents = dents.save(),
            .loose_parts = dents.save_parts(),
            .breakables = breakables.save(),
            .shoves = shoves.save(),
            .joints = joints.save(),
            .characters = characters.save()};
}

void Systems::restore(const Snapshot& snapshot) {
    core_.random() = snapshot.random;
    core_.restore_records(snapshot.tick, snapshot.next_entity, snapshot.structure);
    breakables.restore(snapshot.breakables, snapshot.joints.joints);
    shoves.restore(snapshot.shoves);
    vehicles.restore(snapshot.vehicles);
    dents.restore(snapshot.dents, snapshot.loose_parts, snapshot.joints.joints);
    water.restore();
    characters.restore(snapshot.characters, snapshot.joints.joints);
    joints.restore(snapshot.joints);
    restore_bodies(snapshot);
    dents.adopt_hinges(snapshot.hinges);
}

void Systems::restore_bodies(const Snapshot& snapshot) {
    // The joints have the last word on ties to the world: in what revision 3 stored, a vehicle can have too few.
    const auto is_miscounted = [this](const BodyState& body) {
        return body.world_ties != joints.set().world_ties_of(body.id);
    };
    if (std::none_of(snapshot.dynamics.bodies.begin(), snapshot.dynamics.bodies.end(), is_miscounted))
        return core_.restore_bodies(snapshot.dynamics);
    DynamicsState recounted = snapshot.dynamics;
    for (BodyState& body : recounted.bodies) body.world_ties = joints.set().world_ties_of(body.id);
    core_.restore_bodies(recounted);
}

}  // namespace crumple::sim

CRUMPLE_DEFINE_TYPE(crumple::sim::Scene);
CRUMPLE_DEFINE_TYPE(crumple::sim::Snapshot);
