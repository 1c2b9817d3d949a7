#pragma once

#include <span>
#include <utility>

#include "sim/breakables/breakable_contacts.h"
#include "sim/breakables/breakable_rams.h"
#include "sim/breakables/stress_monitor.h"
#include "sim/breakables/structure_builder.h"

namespace crumple::sim {

/// Walls, props and windows that break.
class BreakableSystem final : public System, public EntityMaker {
public:
    /// Throws InputError for settings outside the limits.
    BreakableSystem(WorldCore& core, JointSet& joints);
    void add_asset(AssetId id, const Asset& asset) override;
    void check_spawn(const EntityDef& entity) const override;
    void spawn(EntityId entity, const EntityDef& def) override;
    void forget_body(BodyId body) override;
    void forget_entity(EntityId entity) override;
    void begin_step() override;
    void apply(const Command& command) override;
    bool take_shot(const Shot& shot, const BodyHit& hit, const Direction& direction) override;
    void before_step() override;
    void adjust(const ContactInfo& contact, ContactRules& rules) override;
    bool after_solve(std::span<const SolvedContact> contacts, int round) override;
    void after_step(std::span<const SolvedContact> contacts) override;
    void bear(BodyId source, const BodyHit& place, const Vec3<Force>& force) override;
    std::uint64_t hash() const override;
    void check_invariants() const override;
    /// Anchors what has been spawned or restored outside a step. Without this it stays fixed to the world.
    void finish_loading();
    /// For a world that has only some of a structure's parts, and so cannot tell what they carry.
    void ignore_stress() { stress_.switch_off(); }
    const BreakableStore& store() const { return store_; }
    const BreakablesSetup& setup() const;
    BreakablesState save() const;
    void restore(const BreakablesState& state, std::span<const Joint> joints);
    SharedShape shape_of(BodyId body) const override;
    void import_records(EntityId entity, std::span<const BodyRecord> records) override;

private:
    template <class Action>
    void run(const Action& action);
    void run(const Teleport& teleport);
    void run(const Impact& impact);
    void run(const Explode& explode);
    void run(const Repair& repair);
    void run(const GroupOperation& operation);
    void run(const SetPlayers& players);
    void run(const CapBreaks& change);
    void run(const TuneBreaking& change);
    void run(const TunePreset& change);
    void run(const ResetPreset& reset);
    void run(const SetGravity& change);

    template <class Change>
    void tune(const Change& change);

    BreakableStore store_;
    BreakableContacts contacts_;
    StressMonitor stress_;
    StructureBuilder builder_;
    KinematicRams rams_;
    /// The structure's checksum and the pool's hash when check_pieces() last passed. It reads nothing else.
    mutable std::pair<std::uint64_t, std::uint64_t> checked_pieces_;
};

}  // namespace crumple::sim
