#include "sim/vehicles/vehicle_system.h"

#include <algorithm>

#include "sim/core/near_ray.h"
#include "sim/dents/part_names.h"
#include "sim/math/assert.h"
#include "sim/math/checks.h"
#include "sim/math/hash.h"

namespace crumple::sim {
namespace {

// Whether the vehicle has something to do even if its chassis is still.
bool is_busy(const VehicleType& type, const VehicleState& state) {
    const auto spins = [](const WheelState& wheel) { return abs(wheel.spin) > Frequency::of(1); };
    return state.controls.throttle != Tuning{} || state.turn != state.controls.steer ||
           (type.tracks && state.turn != Tuning{}) ||
           (type.boost.force > Force{} && (state.controls.boost || state.boost_used > Tuning{})) ||
           std::ranges::any_of(state.wheels, spins);
}

BodyHit on_body(const Body& body, const ShapeHit& hit, const NearRay& ray, const Material& material) {
    return {
        body.id, hit.part, hit.distance + ray.skipped, body.pose().to_world(hit.point), rotate(body.basis, hit.normal),
        material};
}

void keep_nearer(std::optional<BodyHit>& first, const std::optional<BodyHit>& hit) {
    if (hit && (!first || hit->distance < first->distance)) first = hit;
}

}  // namespace

VehicleSystem::VehicleSystem(WorldCore& world, DentSystem& dents, WaterSystem& water)
    : world_(world), dents_(dents), water_(water) {
    dents.on_dent([this](Dentable& dented) {
        Vehicle* vehicle = find(dented.state.body);
        if (vehicle == nullptr) return;
        harm(*vehicle, dented).follow_dents();
        rehash(*vehicle);
    });
}

void VehicleSystem::add_asset(AssetId id, const Asset& asset) {
    // An id whose asset another system refused comes again.
    builds_.erase(id);
    const auto* type = asset.content.get_if<VehicleType>();
    if (type == nullptr) return;
    builds_.emplace(id, *type);
    dents_.add_vehicle_type(id, type->dents, type->mass);
    water_.add_vehicle_type(id, type->water);
}

void VehicleSystem::check_spawn(const EntityDef& def) const {
    require(world_.find_asset<VehicleType>(def.kind.get<VehicleDef>().type) != nullptr,
            "its type is not a vehicle type");
}

void VehicleSystem::spawn(EntityId entity, const EntityDef& def) {
    const auto& vehicle = def.kind.get<VehicleDef>();
    const VehicleBuild& build = builds_.at(vehicle.type);
    const BodyTraits traits{.material = build.type.material, .filter = vehicle.filter, .source = Source::kVehicle};
    const BodyId body = world_.add_body({build.shape, traits, def.placement, build.mass}, {.entity = entity});
    const Body& chassis = world_.dynamics().body(body);
    rehash(vehicles_[body] = {&build, new_vehicle(build, body, dot(chassis.velocity, chassis.basis.z))});
}

void VehicleSystem::forget_body(BodyId body) {
    if (const Vehicle* vehicle = find(body)) hash_ -= vehicle->hash;
    vehicles_.erase(body);
}

VehicleSystem::Vehicle* VehicleSystem::find(BodyId body) {
    const auto found = vehicles_.find(body);
    return found == vehicles_.end() ? nullptr : &found->second;
}

VehicleSystem::Vehicle& VehicleSystem::vehicle_of(EntityId target) {
    require(world_.find_entity(target) != nullptr, "the target does not exist");
    Vehicle* vehicle = find(world_.main_body(target));
    require(vehicle != nullptr, "the target must be a vehicle");
    return *vehicle;
}

VehicleHarm VehicleSystem::harm(Vehicle& vehicle, Dentable& dents) {
    return {world_, dents_.parts(), *vehicle.build, vehicle.state, dents};
}

void VehicleSystem::apply(const Command& command) {
    if (const auto* own = std::get_if<VehicleCommand>(&command.action))
        std::visit([this](const auto& action) { run(action); }, *own);
    if (const auto* change = std::get_if<ChangeBody>(&command.action)) {
        if (Vehicle* changed = find(world_.main_body(change->target))) follow_changes(*changed);
    }
    const auto* repair = std::get_if<Repair>(&command.action);
    Vehicle* vehicle = repair != nullptr ? find(world_.main_body(repair->target)) : nullptr;
    if (vehicle == nullptr) return;
    const auto is_low = [](const WheelState& wheel) { return wheel.burst || wheel.torn_off; };
    if (std::ranges::any_of(vehicle->state.wheels, is_low)) world_.dynamics().keep_awake(vehicle->state.body);
    repair_damage(vehicle->state);
    rehash(*vehicle);
}

void VehicleSystem::check_changes(EntityId entity, const BodyChanges& changes) const {
    if (const auto* def = world_.find_entity(entity)->kind.get_if<VehicleDef>()) builds_.at(def->type).changed(changes);
}

void VehicleSystem::follow_changes(Vehicle& vehicle) {
    const BodyRecord& record = world_.record_of(vehicle.state.body);
    if (!record.changes) return;
    const VehicleBuild& plain = builds_.at(world_.find_entity(record.entity)->kind.get<VehicleDef>().type);
    vehicle.own_build = std::make_shared<const VehicleBuild>(plain.changed(*record.changes));
    vehicle.build = vehicle.own_build.get();
}

void VehicleSystem::run(const BurstTyre& command) {
    Vehicle& vehicle = vehicle_of(command.target);
    require(!vehicle.build->type.tracks, "a vehicle with tracks has no tyres");
    const std::optional<std::size_t> wheel = wheel_named(vehicle.build->type, command.part);
    if (!wheel) {
        refuse_part("the target has no wheel of the name " + quoted_part(command.part),
                    names_of_wheels(vehicle.state.wheels.size()));
    }
    harm(vehicle, dents_.edit(vehicle.state.body)).burst_tyre(*wheel);
    rehash(vehicle);
}

void VehicleSystem::run(const StopEngine& command) {
    Vehicle& vehicle = vehicle_of(command.target);
    harm(vehicle, dents_.edit(vehicle.state.body)).stop_engine();
    rehash(vehicle);
}

void VehicleSystem::run(const OpenPart& command) {
    const Vehicle* vehicle = find(world_.main_body(command.target));
    dents_.open(command, names_of_wheels(vehicle != nullptr ? vehicle->state.wheels.size() : 0));
}

void VehicleSystem::run(const RemovePart& command) {
    Vehicle* vehicle = find(world_.main_body(command.target));
    const auto wheel = vehicle != nullptr ? wheel_named(vehicle->build->type, command.part) : std::nullopt;
    if (!wheel) return dents_.remove(command, names_of_wheels(vehicle != nullptr ? vehicle->state.wheels.size() : 0));
    harm(*vehicle, dents_.edit(vehicle->state.body)).tear_off_wheel(*wheel);
    rehash(*vehicle);
}

bool VehicleSystem::take_shot(const Shot& shot, const BodyHit& hit, const Direction& direction) {
    Vehicle* vehicle = find(hit.body);
    if (vehicle == nullptr || (shot.damage == Tuning{} && shot.impulse == Impulse{})) return false;
    const VehicleType& type = vehicle->build->type;
    if (type.tracks || !type.dents.switches.within(world_.settings().dents).dents) return false;
    // The chassis has no wheel arches, so a shot at a tyre may have met it a little before.
    constexpr Length kArchDepth = 0.15_m;
    const Body& chassis = world_.dynamics().body(hit.body);
    const Segment onward{chassis.pose().to_local(hit.point - along(direction, 0.01_m)),
                         unrotate(chassis.basis, direction), kArchDepth};
    const std::optional<WheelHit> tyre = sim::cast_ray_at_wheels(*vehicle->build, vehicle->state, onward);
    if (tyre && !vehicle->state.wheels[tyre->wheel].burst) {
        harm(*vehicle, dents_.edit(hit.body)).burst_tyre(tyre->wheel);
        rehash(*vehicle);
    }
    // It still pushes and dents as any shot does.
    return false;
}

void VehicleSystem::run(const Drive& command) {
    require(world_.find_entity(command.target) != nullptr, "the target does not exist");
    Vehicle* vehicle = find(world_.main_body(command.target));
    require(vehicle != nullptr, "the target of a drive must be a vehicle");
    const Controls controls = command.controls.clamped();
    if (controls == vehicle->state.controls) return;
    vehicle->state.controls = controls;
    world_.dynamics().keep_awake(vehicle->state.body);
    rehash(*vehicle);
}

void VehicleSystem::before_step() {
    Dynamics& dynamics = world_.dynamics();
    moving_ = {};
    for (auto& [body, vehicle] : vehicles_) {
        const Body& chassis = dynamics.body(body);
        if (chassis.asleep) continue;
        if (is_busy(vehicle.build->type, vehicle.state)) dynamics.keep_awake(body);
        const Vec3<Impulse> push = air_and_boost(vehicle.build->type, vehicle.state, chassis, dynamics.timing().tick());
        if (push != Vec3<Impulse>{}) dynamics.apply_impulse(body, push, chassis.centre);
    }
}

void VehicleSystem::prepare(const SolverView& view) {
    solvers_.resize(vehicles_.size());
    std::size_t count = 0;
    for (const auto& [body, vehicle] : vehicles_) {
        if (view.index_of(body) == SolverIndex::kImmobile) continue;
        CRUMPLE_ASSERT(count < solvers_.size());
        Moving& moving = solvers_[count++];
        moving.body = body;
        moving.solver.prepare(*vehicle.build, vehicle.state, {world_.dynamics(), water_.waters()}, view);
    }
    moving_ = std::span(solvers_).first(count);
}

void VehicleSystem::warm_start(SolverView& view) {
    for (Moving& moving : moving_) moving.solver.warm_start(view);
}

void VehicleSystem::solve(SolverView& view, SolvePass pass) {
    // Springs and tyres add no speed to correct a position, so the other pass has nothing to take out.
    if (pass != SolvePass::kBiased) return;
    for (Moving& moving : moving_) moving.solver.solve(view);
}

void VehicleSystem::after_step(std::span<const SolvedContact> /*contacts*/) {
    for (const Moving& moving : moving_) {
        if (Vehicle* vehicle = find(moving.body)) take_result(*vehicle, moving.solver);
    }
}

void VehicleSystem::take_result(Vehicle& vehicle, const VehicleSolver& solver) {
    Dynamics& dynamics = world_.dynamics();
    VehicleState& state = vehicle.state;
    InlineVector<BodyId, 2 * kMaxAxles> stood_on;
    for (const WheelState& wheel : state.wheels) stood_on.push_back(wheel.ground);
    solver.commit(state);
    for (std::size_t index = 0; index < state.wheels.size(); ++index) {
        WheelState& wheel = state.wheels[index];
        if (dynamics.find(wheel.ground) == nullptr) {
            wheel.ground = BodyId::kNone;
        } else {
            CRUMPLE_ASSERT(solver.wheels()[index].hit().has_value());
            const BodyHit& place = *solver.wheels()[index].hit();
            const Force load = wheel.impulses.normal / dynamics.timing().substep();
            if (dynamics.body(wheel.ground).watched) {
                for (System* system : world_.systems()) system->bear(state.body, place, along(place.normal, -load));
            }
            dents_.bear_wheel(place, load, world_.entity_of(state.body));
        }
        if (wheel.ground == stood_on[index]) continue;
        if (stood_on[index] != BodyId::kNone) dynamics.remove_link(state.body, stood_on[index], LinkKind::kSupport);
        if (wheel.ground != BodyId::kNone) dynamics.add_link(state.body, wheel.ground, LinkKind::kSupport);
    }
    rehash(vehicle);
}

void VehicleSystem::rehash(Vehicle& vehicle) {
    hash_ -= vehicle.hash;
    vehicle.hash = hash_of(vehicle.state);
    hash_ += vehicle.hash;
}

void VehicleSystem::check_invariants() const {
    std::uint64_t hashes = 0;
    for (const auto& [id, vehicle] : vehicles_) {
        const Body* chassis = world_.dynamics().find(id);
        CRUMPLE_INVARIANT(chassis != nullptr && chassis->is_dynamic() && vehicle.state.body == id,
                          "a vehicle has no chassis");
        CRUMPLE_INVARIANT(vehicle.hash == hash_of(vehicle.state), "a vehicle's hash is out of date");
        validate(vehicle.state, vehicle.build->type);
        hashes += vehicle.hash;
    }
    CRUMPLE_INVARIANT(hashes == hash_, "the sum of the vehicles' hashes is out of date");
}

void VehicleSystem::describe(BodyId body, BodyMotion& motion) const {
    const auto found = vehicles_.find(body);
    if (found == vehicles_.end()) return;
    for (const WheelState& wheel : found->second.state.wheels) motion.wheels.push_back(wheel.pose);
}

std::optional<BodyHit> VehicleSystem::cast_ray(const WorldPoint& from, const Polar<Length>& path,
                                               const QueryFilter& filter) const {
    const Dynamics& dynamics = world_.dynamics();
    const auto meets = [&](const Body& body) {
        return body.id != filter.ignore && !body.traits.sensor && filter.filter.meets(body.traits.filter);
    };
    // Bodies with openings are stepped over here, a piece at a time, and met on their own below.
    std::optional<BodyHit> first = dynamics.cast_ray(from, path.direction, path.length, filter);
    while (first && dents_.has_opening(first->body)) {
        const Length done = std::min(first->distance + 0.001_m, path.length);
        first.reset();
        if (done == path.length) break;
        first = dynamics.cast_ray(from + along(path.direction, done), path.direction, path.length - done, filter);
        if (first) first->distance += done;
    }
    for (const BodyId id : dents_.bodies_with_openings()) {
        if (const Body& body = dynamics.body(id); meets(body))
            keep_nearer(first, cast_ray_at(body, body.pose(), from, path));
    }
    for (const auto& [id, vehicle] : vehicles_) {
        if (const Body& chassis = dynamics.body(id); meets(chassis))
            keep_nearer(first, cast_ray_at_wheels(chassis, chassis.pose(), from, path));
    }
    return first;
}

std::optional<BodyHit> VehicleSystem::cast_ray_at(const Body& body, const Pose& pose, const WorldPoint& from,
                                                  const Polar<Length>& path) const {
    const Aabb& bounds = body.shape->bounds();
    const std::optional<NearRay> ray = ray_near(pose, length(highest(-bounds.low, bounds.high)), from, path);
    std::optional<BodyHit> first;
    if (const std::optional<ShapeHit> hit = ray ? dents_.cast_ray(body, ray->local) : std::nullopt)
        first = on_body(body, *hit, *ray, body.shape->material_of(hit->part, body.traits.material));
    keep_nearer(first, cast_ray_at_wheels(body, pose, from, path));
    return first;
}

std::optional<BodyHit> VehicleSystem::cast_ray_at_wheels(const Body& body, const Pose& pose, const WorldPoint& from,
                                                         const Polar<Length>& path) const {
    const auto found = vehicles_.find(body.id);
    if (found == vehicles_.end()) return std::nullopt;
    const Vehicle& vehicle = found->second;
    const std::optional<NearRay> ray = ray_near(pose, reach_of_wheels(vehicle.build->type, vehicle.state), from, path);
    if (!ray) return std::nullopt;
    const std::optional<WheelHit> hit = sim::cast_ray_at_wheels(*vehicle.build, vehicle.state, ray->local);
    if (!hit) return std::nullopt;
    return on_body(body, *hit, *ray, body.traits.material);
}

std::vector<VehicleState> VehicleSystem::save() const {
    std::vector<VehicleState> states;
    states.reserve(vehicles_.size());
    for (const auto& [body, vehicle] : vehicles_) states.push_back(vehicle.state);
    return states;
}

void VehicleSystem::restore(const std::vector<VehicleState>& states) {
    for (const VehicleState& state : states) {
        const auto record = world_.structure().bodies().find(state.body);
        require(record != world_.structure().bodies().end() && record->second.part.empty(), "a vehicle has no chassis");
        const EntityDef& def = *world_.find_entity(record->second.entity);
        require(def.kind.holds<VehicleDef>() && record->second.motion == Motion::kDynamic &&
                    !vehicles_.contains(state.body),
                "a chassis must be the moving body of one vehicle");
        const VehicleBuild& build = builds_.at(def.kind.get<VehicleDef>().type);
        validate(state, build.type);
        for (const WheelState& wheel : state.wheels)
            require(wheel.ground != state.body, "a wheel stands on its own chassis");
        rehash(vehicles_[state.body] = {&build, state});
        follow_changes(vehicles_[state.body]);
    }
}

SharedShape VehicleSystem::shape_of(BodyId body) const {
    const auto found = vehicles_.find(body);
    return found == vehicles_.end() ? nullptr : found->second.build->shape;
}

void VehicleSystem::import_records(EntityId entity, std::span<const BodyRecord> records) {
    Vehicle* vehicle = find(world_.main_body(entity));
    const auto record = std::ranges::find(records, std::string{}, &BodyRecord::part);
    if (vehicle == nullptr || record == records.end()) return;
    follow_changes(*vehicle);
    if (!record->dents) return;
    import_damage(vehicle->build->type, *record->dents, vehicle->state);
    rehash(*vehicle);
}

std::optional<VehicleState> VehicleSystem::export_actor(BodyId body) const {
    const auto found = vehicles_.find(body);
    if (found == vehicles_.end()) return std::nullopt;
    VehicleState state = found->second.state;
    state.body = BodyId::kNone;
    std::ranges::fill(state.locks, AngularImpulse{});
    for (WheelState& wheel : state.wheels) {
        wheel.pose = {};
        wheel.ground = BodyId::kNone;
        // A tyre's grip follows its last load. The other impulses only start the solver off.
        wheel.impulses = {.normal = wheel.impulses.normal};
    }
    return state;
}

void VehicleSystem::import_actor(BodyId body, VehicleState state) {
    Vehicle* vehicle = find(body);
    if (vehicle == nullptr) return;
    validate(state, vehicle->build->type);
    state.body = body;
    for (std::size_t index = 0; index < state.wheels.size(); ++index) {
        state.wheels[index].pose = vehicle->state.wheels[index].pose;
        state.wheels[index].ground = vehicle->state.wheels[index].ground;
    }
    vehicle->state = std::move(state);
    rehash(*vehicle);
}

}  // namespace crumple::sim
