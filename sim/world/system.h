#pragma once

#include <cstdint>
#include <span>

#include "sim/dynamics/constraint.h"
#include "sim/dynamics/contact_hook.h"
#include "sim/world/assets.h"
#include "sim/world/command.h"
#include "sim/world/structure.h"

namespace crumple::sim {

struct ActorState;
struct Snapshot;

/// One feature of the world, such as breakables or vehicles. It keeps its own state, and reaches the rest through
/// WorldCore. Every system gets every call, in a fixed order, and ignores what is not its own.
///
/// A command's handler refuses by throwing InputError before it has changed anything.
/// A step is: begin_step(), commands, before_step(), rounds of adjust() and after_solve(), after_step().
class System {
public:
    virtual ~System() = default;

    /// For each asset in order of id, before any entity can name it. Throws InputError for one that cannot be used.
    virtual void add_asset(AssetId /*id*/, const Asset& /*asset*/) {}
    /// Throws InputError if spawn() could not take this. The name and placement have been checked.
    virtual void check_spawn(const EntityDef& /*def*/) const {}
    /// Makes the entity's bodies. Its record is there already.
    virtual void spawn(EntityId /*entity*/, const EntityDef& /*def*/) {}
    /// Just before a body goes, whoever removes it. An entity goes with its last body, or by command.
    virtual void forget_body(BodyId /*body*/) {}
    virtual void forget_entity(EntityId /*entity*/) {}

    /// The place to land deferred work, so that the commands see it.
    virtual void begin_step() {}
    /// The world has checked the target, ranges and directions of the commands that command.h itself defines.
    virtual void apply(const Command& /*command*/) {}

    virtual void before_step() {}
    /// Solved inside the substeps, or null.
    virtual SubstepConstraint* constraint() { return nullptr; }
    /// As in ContactHook. Once one system has asked for another round, those after it do not see this one.
    virtual void adjust(const ContactInfo& /*contact*/, ContactRules& /*rules*/) {}
    virtual bool after_solve(std::span<const SolvedContact> /*contacts*/, int /*round*/) { return false; }
    /// Bodies have moved. These are the contacts of the round that counted; a body in one may be gone.
    virtual void after_step(std::span<const SolvedContact> /*contacts*/) {}

    /// Adds what the system knows, such as wheels.
    virtual void describe(BodyId /*body*/, BodyMotion& /*motion*/) const {}
    /// Of its state, beyond the bodies and the structure's records. What is asleep should cost nothing here.
    virtual std::uint64_t hash() const { return 0; }

    virtual void save(Snapshot& /*snapshot*/) const {}
    /// After add_asset(), with the structure in place but no bodies yet. Throws InputError for an impossible state.
    virtual void restore(const Snapshot& /*snapshot*/) {}
    /// After restore(): the shape of a body of its own, or null. The last system that gives one wins.
    virtual SharedShape shape_of(BodyId /*body*/) const { return nullptr; }

    /// These four serve a PartialWorld. The imports throw InputError for what cannot be.
    virtual void export_actor(BodyId /*body*/, ActorState& /*actor*/) const {}
    virtual void import_actor(BodyId /*body*/, const ActorState& /*actor*/) {}
    /// Adds to a body's record what it would only have published later.
    virtual void export_record(BodyRecord& /*record*/) const {}
    /// Just after spawn(): gives the entity's bodies the damage in these records of another world, and adds the parts
    /// that it lacks. The caller matches bodies to records by their part names, and places them.
    virtual void import_records(EntityId /*entity*/, std::span<const BodyRecord> /*records*/) {}
};

}  // namespace crumple::sim
