#pragma once

#include <vector>

#include "sim/fluids/float_solver.h"
#include "sim/world/world_core.h"

namespace crumple::sim {

/// Floats and drags every awake body that is in water. All that it knows follows from the entities and the tick.
class WaterSystem final : public System, private SubstepConstraint {
public:
    explicit WaterSystem(WorldCore& world) : world_(world), waters_(world.settings().tick_rate) {}

    const Waters& waters() const { return waters_; }

    void check_spawn(const EntityDef& def) const override;
    void spawn(EntityId entity, const EntityDef& def) override;
    void forget_entity(EntityId entity) override;
    void before_step() override;
    SubstepConstraint* constraint() override { return waters_.size() == 0 ? nullptr : this; }
    void after_step(std::span<const SolvedContact> contacts) override;
    void restore(const Snapshot& snapshot) override;

private:
    void prepare(const SolverView& view) override;
    void warm_start(SolverView& view) override;
    void solve(SolverView& view, SolvePass pass) override;
    void commit() override {}

    void wake_bodies_in(const EntityDef& water);
    Seaworthiness seaworthiness_of(BodyId body) const;

    WorldCore& world_;
    Waters waters_;
    std::vector<FloatSolver> floating_;
};

}  // namespace crumple::sim
