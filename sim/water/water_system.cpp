#include "sim/water/water_system.h"

#include "sim/math/assert.h"
#include "sim/math/checks.h"

namespace crumple::sim {

void WaterSystem::check_spawn(const EntityDef& def) const {
    validate(def.kind.get<WaterDef>(), def.placement.pose.rotation);
    require(waters_.size() < WaterDef::kMaxInWorld, "a world may have at most 256 volumes of water");
}

void WaterSystem::spawn(EntityId entity, const EntityDef& def) {
    waters_.add(static_cast<std::uint32_t>(entity), def.kind.get<WaterDef>(), def.placement.pose);
    wake_bodies_in(def);
}

void WaterSystem::forget_entity(EntityId entity) {
    const EntityDef& def = *world_.find_entity(entity);
    if (!def.kind.holds<WaterDef>()) return;
    wake_bodies_in(def);
    waters_.remove(static_cast<std::uint32_t>(entity));
}

void WaterSystem::wake_bodies_in(const EntityDef& water) {
    Dynamics& dynamics = world_.dynamics();
    Waters own(world_.settings().tick_rate);
    own.set_tick(world_.tick());
    own.add(0, water.kind.get<WaterDef>(), water.placement.pose);
    for (const auto& [id, record] : world_.structure().bodies()) {
        const Body& body = dynamics.body(id);
        if (body.is_dynamic() && body.asleep && own.around(body.centre, body.build.radius)) dynamics.keep_awake(id);
    }
}

void WaterSystem::before_step() {
    floating_.clear();
    waters_.set_tick(world_.tick());
}

Seaworthiness WaterSystem::seaworthiness_of(BodyId body) const {
    const BodyRecord& record = world_.record_of(body);
    const auto* vehicle = world_.find_entity(record.entity)->kind.get_if<VehicleDef>();
    if (vehicle == nullptr) return {};
    const Seaworthiness& whole = vehicle_types_.at(vehicle->type);
    return record.part.empty() ? whole : Seaworthiness{.buoyancy = whole.buoyancy};
}

void WaterSystem::prepare(const SolverView& view) {
    floating_.clear();
    for (const Body* body : view.dynamic_bodies()) {
        const std::optional<LocalWater> water = waters_.around(body->centre, body->build.radius);
        if (!water) continue;
        const std::optional<FloatSolver> solver =
            FloatSolver::make(*body, seaworthiness_of(body->id), *water, world_.gravity(), view);
        if (solver) floating_.push_back(*solver);
    }
}

void WaterSystem::warm_start(SolverView& view) {
    for (const FloatSolver& solver : floating_) solver.warm_start(view);
}

void WaterSystem::solve(SolverView& view, SolvePass pass) {
    for (FloatSolver& solver : floating_) solver.solve(view, pass);
}

void WaterSystem::after_step(std::span<const SolvedContact> /*contacts*/) {
    Dynamics& dynamics = world_.dynamics();
    for (const FloatSolver& solver : floating_) {
        if (solver.rides_waves() && dynamics.find(solver.body()) != nullptr) dynamics.keep_awake(solver.body());
    }
}

void WaterSystem::restore() {
    for (const auto& [id, record] : world_.structure().entities()) {
        const auto* water = record.def.kind.get_if<WaterDef>();
        if (water == nullptr) continue;
        check_spawn(record.def);
        waters_.add(static_cast<std::uint32_t>(id), *water, record.def.placement.pose);
    }
}

void WaterSystem::check_invariants() const {
    std::size_t volumes = 0;
    for (const auto& [id, record] : world_.structure().entities()) volumes += record.def.kind.holds<WaterDef>() ? 1 : 0;
    CRUMPLE_INVARIANT(volumes == waters_.size(), "volumes of water and their entities differ in number");
}

}  // namespace crumple::sim
