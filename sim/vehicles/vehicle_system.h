#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sim/dents/dent_system.h"
#include "sim/vehicles/vehicle_damage.h"
#include "sim/vehicles/vehicle_solver.h"
#include "sim/water/water_system.h"

namespace crumple::sim {

/// Makes each vehicle's chassis, and drives it. It comes before the DentSystem.
class VehicleSystem final : public System, public EntityMaker, private SubstepConstraint {
public:
    VehicleSystem(WorldCore& world, DentSystem& dents, WaterSystem& water);

    void add_asset(AssetId id, const Asset& asset) override;
    void check_spawn(const EntityDef& def) const override;
    void spawn(EntityId entity, const EntityDef& def) override;
    void forget_body(BodyId body) override;
    void apply(const Command& command) override;
    bool take_shot(const Shot& shot, const BodyHit& hit, const Direction& direction) override;
    void before_step() override;
    SubstepConstraint* constraint() override { return vehicles_.empty() ? nullptr : this; }
    void after_step(std::span<const SolvedContact> contacts) override;
    void describe(BodyId body, BodyMotion& motion) const override;
    std::uint64_t hash() const override { return hash_; }
    void check_invariants() const override;
    SharedShape shape_of(BodyId body) const override;
    void import_records(EntityId entity, std::span<const BodyRecord> records) override;

    /// Throws InputError if the entity is a vehicle that could not run with these, on top of those that it has.
    void check_changes(EntityId entity, const BodyChanges& changes) const;

    /// Dynamics::cast_ray(), but it passes through shattered windows, and meets wheels, which have no bodies. A hit on
    /// one names its chassis.
    std::optional<BodyHit> cast_ray(const WorldPoint& from, const Polar<Length>& path, const QueryFilter& filter) const;
    /// The same at one body of any kind, as if it stood at `pose`. The hit is on the body where it does stand.
    std::optional<BodyHit> cast_ray_at(const Body& body, const Pose& pose, const WorldPoint& from,
                                       const Polar<Length>& path) const;

    std::vector<VehicleState> save() const;
    void restore(const std::vector<VehicleState>& states);
    /// A vehicle's part of an ActorState, or nothing for another body. The import throws InputError for what cannot be.
    std::optional<VehicleState> export_actor(BodyId body) const;
    void import_actor(BodyId body, VehicleState state);

private:
    struct Vehicle {
        const VehicleBuild* build = nullptr;
        VehicleState state;
        std::uint64_t hash = 0;
        /// What `build` points to, once a command has changed the vehicle.
        std::shared_ptr<const VehicleBuild> own_build;
    };
    struct Moving {
        BodyId body = BodyId::kNone;
        VehicleSolver solver;
    };

    void prepare(const SolverView& view) override;
    void warm_start(SolverView& view) override;
    void solve(SolverView& view, SolvePass pass) override;
    void commit() override {}

    Vehicle* find(BodyId body);
    /// Throws InputError unless the entity is one.
    Vehicle& vehicle_of(EntityId target);
    void run(const Drive& command);
    void run(const BurstTyre& command);
    void run(const StopEngine& command);
    void run(const OpenPart& command);
    void run(const RemovePart& command);
    void take_result(Vehicle& vehicle, const VehicleSolver& solver);
    VehicleHarm harm(Vehicle& vehicle, Dentable& dents);
    std::optional<BodyHit> cast_ray_at_wheels(const Body& body, const Pose& pose, const WorldPoint& from,
                                              const Polar<Length>& path) const;
    /// Gives it the build that its record asks for.
    void follow_changes(Vehicle& vehicle);
    void rehash(Vehicle& vehicle);

    WorldCore& world_;
    DentSystem& dents_;
    WaterSystem& water_;
    std::map<AssetId, VehicleBuild> builds_;
    std::map<BodyId, Vehicle> vehicles_;
    /// Those that are awake in the round being solved.
    /// The solvers keep their lists from tick to tick, so only the first of them are in use.
    std::vector<Moving> solvers_;
    std::span<Moving> moving_;
    std::uint64_t hash_ = 0;
};

}  // namespace crumple::sim
