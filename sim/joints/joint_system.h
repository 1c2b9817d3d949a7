#pragma once

#include <span>

#include "sim/joints/joint_winches.h"

namespace crumple::sim {

/// Owns and solves all joints, and makes those that are entities. It comes last, once the others have made their
/// bodies.
class JointSystem final : public System, public EntityMaker {
public:
    explicit JointSystem(WorldCore& core);

    /// Any system may keep joints here. They are solved, saved and hashed for it, and their ends follow pieces.
    JointSet& set();
    void check_spawn(const EntityDef& entity) const override;
    void spawn(EntityId entity, const EntityDef& def) override;
    void entity_added(EntityId entity, const EntityDef& def) override;
    void forget_body(BodyId body) override;
    void forget_entity(EntityId entity) override;
    void apply(const Command& command) override;
    void before_step() override;
    SubstepConstraint* constraint() override;
    void after_step(std::span<const SolvedContact> contacts) override;
    std::uint64_t hash() const override;
    void check_invariants() const override;
    JointsState save() const;
    void restore(const JointsState& state);

private:
    void run(const Wind& wind);
    void run(const Cut& cut);
    void run(const SetMotor& set);
    void check_joints(const JointsState& state) const;

    WorldCore& core_;
    JointSet set_;
    JointEntities entities_;
    JointWinches winches_;
};

}  // namespace crumple::sim
