#pragma once

#include <map>
#include <vector>

#include "sim/core/world_core.h"
#include "sim/water/float_solver.h"

namespace crumple::sim {

/// Floats and drags every awake body that is in water. All that it knows follows from the entities and the tick.
class WaterSystem final : public System, public EntityMaker, private SubstepConstraint {
public:
    explicit WaterSystem(WorldCore& world) : world_(world), waters_(world.settings().tick_rate) {}

    const Waters& waters() const { return waters_; }
    /// Says how the vehicles of a type float.
    void add_vehicle_type(AssetId type, const Seaworthiness& water) { vehicle_types_[type] = water; }

    void check_spawn(const EntityDef& def) const override;
    void spawn(EntityId entity, const EntityDef& def) override;
    void forget_entity(EntityId entity) override;
    void before_step() override;
    SubstepConstraint* constraint() override { return waters_.size() == 0 ? nullptr : this; }
    void after_step(std::span<const SolvedContact> contacts) override;

    /// After the records have been restored.
    void restore();
    void check_invariants() const override;

private:
    void prepare(const SolverView& view) override;
    void warm_start(SolverView& view) override;
    void solve(SolverView& view, SolvePass pass) override;
    void commit() override {}

    void wake_bodies_in(const EntityDef& water);
    Seaworthiness seaworthiness_of(BodyId body) const;

    WorldCore& world_;
    Waters waters_;
    std::map<AssetId, Seaworthiness> vehicle_types_;
    std::vector<FloatSolver> floating_;
};

}  // namespace crumple::sim
