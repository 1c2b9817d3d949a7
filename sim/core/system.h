#pragma once

#include <cstdint>
#include <span>

#include "sim/core/assets.h"
#include "sim/core/command.h"
#include "sim/core/structure.h"
#include "sim/dynamics/constraint.h"
#include "sim/dynamics/contact_hook.h"

namespace crumple::sim {

struct BodyHit;

/// One feature of the world, such as breakables or vehicles. It keeps its own state, and reaches the rest through
/// WorldCore. Every system gets every call, in a fixed order, and ignores what is not its own. What a snapshot holds
/// has a type for each feature, so each has a save() and a restore() of its own, which Systems calls.
///
/// A command's handler refuses by throwing InputError before it has changed anything.
/// A step is: begin_step(), commands, before_step(), rounds of adjust() and after_solve(), after_step().
class System {
public:
    virtual ~System() = default;

    /// For each asset in order of id, before any entity can name it. Throws InputError for one that cannot be used.
    virtual void add_asset(AssetId /*id*/, const Asset& /*asset*/) {}
    /// For an entity of any kind that its EntityMaker has passed. Throws InputError if entity_added() could not take
    /// it.
    virtual void check_entity(const EntityDef& /*def*/) const {}
    /// Just after its EntityMaker has made its bodies.
    virtual void entity_added(EntityId /*entity*/, const EntityDef& /*def*/) {}
    /// Just before a body goes, whoever removes it. An entity goes with its last body, or by command.
    virtual void forget_body(BodyId /*body*/) {}
    virtual void forget_entity(EntityId /*entity*/) {}

    /// The place to land deferred work, so that the commands see it.
    virtual void begin_step() {}
    /// The world has checked the target, ranges and directions of the commands that command.h itself defines.
    virtual void apply(const Command& /*command*/) {}
    /// Returns whether the body that was hit is one whose shots this system works out. Any other takes an Impact.
    virtual bool take_shot(const Shot& /*shot*/, const BodyHit& /*hit*/, const Direction& /*direction*/) {
        return false;
    }

    virtual void before_step() {}
    /// Solved inside the substeps, or null.
    virtual SubstepConstraint* constraint() { return nullptr; }
    /// As in ContactHook. Once one system has asked for another round, those after it do not see this one.
    virtual void adjust(const ContactInfo& /*contact*/, ContactRules& /*rules*/) {}
    virtual bool after_solve(std::span<const SolvedContact> /*contacts*/, int /*round*/) { return false; }
    /// Bodies have moved. These are the contacts of the round that counted; a body in one may be gone.
    virtual void after_step(std::span<const SolvedContact> /*contacts*/) {}
    /// Something has pressed on a body throughout this tick without a contact, as a wheel or a foot does.
    virtual void bear(BodyId /*source*/, const BodyHit& /*place*/, const Vec3<Force>& /*force*/) {}

    /// Adds what the system knows, such as wheels.
    virtual void describe(BodyId /*body*/, BodyMotion& /*motion*/) const {}
    /// Of its state, beyond the bodies and the structure's records. What is asleep should cost nothing here. A new
    /// system gives 0 while it has no state, so that the logs of worlds without it still verify.
    virtual std::uint64_t hash() const { return 0; }

    /// Between steps: throws InvariantError if its state contradicts itself or the world. It must not allocate. It may
    /// use the checks that restore() does, whose InputError then means the same.
    virtual void check_invariants() const {}

    /// While a snapshot is restored: the shape of a body of its own, or null. The last system that gives one wins.
    virtual SharedShape shape_of(BodyId /*body*/) const { return nullptr; }

    /// These two serve a PartialWorld. The first adds to a body's record what it would only have published later.
    virtual void export_record(BodyRecord& /*record*/) const {}
    /// Just after a spawn: gives the entity's bodies the damage in these records of another world, and adds the parts
    /// that it lacks. The caller matches bodies to records by their part names, and places them. Throws InputError for
    /// what cannot be.
    virtual void import_records(EntityId /*entity*/, std::span<const BodyRecord> /*records*/) {}
};

/// Makes the entities of one kind, and gets no others.
class EntityMaker {
public:
    virtual ~EntityMaker() = default;

    /// Throws InputError if spawn() could not take this. The name and placement have been checked.
    virtual void check_spawn(const EntityDef& def) const = 0;
    /// Makes the entity's bodies. Its record is there already.
    virtual void spawn(EntityId entity, const EntityDef& def) = 0;
};

}  // namespace crumple::sim
