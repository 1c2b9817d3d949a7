#include "sim/world/command_runner.h"

#include <algorithm>

#include "sim/core/blast.h"
#include "sim/dynamics/validation.h"
#include "sim/math/checks.h"
#include "sim/vehicles/vehicle_system.h"

namespace crumple::sim {
namespace {

void validate(const Shot& shot) {
    for (const WorldPoint& end : {shot.from, shot.to}) {
        for (int axis = 0; axis < 3; ++axis) {
            require_within(end[axis], -limits::kCoordinate, limits::kCoordinate,
                           "a shot must be within the world's range");
        }
    }
    if (offset_between(shot.from, shot.to) == Offset{}) refuse_input("a shot must have a length");
    require_within(shot.impulse, {}, Impulse::of(1'000'000'000), "a shot's impulse must be from 0 to 1e9");
    require_within(shot.damage, {}, limits::kHealth, "a shot's damage must be from 0 to 30,000");
    require_within(shot.radius, {}, 100_m, "a shot's radius must be from 0 to 100");
    require_within(shot.source, Source{}, last_value(Source{}), "a shot's source is unknown");
}

class CommandRunner {
public:
    CommandRunner(WorldCore& core, const VehicleSystem& vehicles, const Command& command)
        : core_(core), vehicles_(vehicles), command_(command) {}

    void operator()(const Spawn& spawn) { core_.spawn(spawn.entity); }

    void operator()(const Remove& remove) {
        require_target(remove.target);
        core_.remove_entity(remove.target);
    }

    void operator()(const Teleport& teleport) {
        validate(teleport.pose);
        const BodyId body = main_body(teleport.target);
        tell_systems();
        core_.dynamics().set_pose(body, teleport.pose);
    }

    void operator()(const SetVelocity& set) {
        validate_speeds(set.velocity, set.angular_velocity);
        const BodyId body = main_body(set.target);
        if (core_.dynamics().body(body).is_static()) refuse_input("the target is static");
        tell_systems();
        core_.dynamics().set_velocity(body, set.velocity, set.angular_velocity);
        core_.dynamics().keep_awake(body);
    }

    void operator()(const Impact& impact) {
        require_target(impact.target);
        validate(impact.point);
        validate_direction(impact.direction);
        require_within(impact.speed, {}, limits::kSpeed * 2, "a hit's speed must be from 0 to 1,000 m/s");
        tell_systems();
    }

    void operator()(const Explode& blast) {
        validate(blast);
        // What it breaks loose is then pushed with the rest.
        tell_systems();
        push_bodies(core_, blast, core_.dynamics().bodies_near(blast.position, blast.outer_radius));
    }

    void operator()(const Repair& repair) {
        require_target(repair.target);
        tell_systems();
    }

    void operator()(const Raycast& ray) {
        const Polar<Length> path = path_between(ray.from, ray.to);
        core_.emit(answer<RaycastEvent>(vehicles_.cast_ray(ray.from, path, filter_of(ray.mask)), ray.to, path));
    }

    void operator()(const Sweep& sweep) {
        validate(sweep.from);
        const Polar<Length> path = path_between(sweep.from.position, sweep.to);
        const SharedConvex convex = query_shape(sweep.shape);
        const WorldSweep query{*convex, sweep.from, path.direction, path.length};
        core_.emit(answer<SweepEvent>(core_.dynamics().sweep(query, filter_of(sweep.mask)), sweep.to, path));
    }

    void operator()(const Overlap& overlap) {
        validate(overlap.pose);
        OverlapEvent event;
        for (const BodyId body :
             core_.dynamics().overlapping(*query_shape(overlap.shape), overlap.pose, filter_of(overlap.mask))) {
            event.hits.push_back(core_.entity_of(body));
        }
        std::ranges::sort(event.hits);
        event.hits.erase(std::unique(event.hits.begin(), event.hits.end()), event.hits.end());
        core_.emit(std::move(event));
    }

    void operator()(const SetData& set) {
        if (set.key.empty() || set.key.size() > limits::kNameBytes)
            refuse_input("a key must have from 1 to 1,024 bytes");
        if (set.value.size() > SetData::kMaxValueBytes) refuse_input("a value may have at most 65,536 bytes");
        const auto& data = core_.structure().data();
        if (data.size() >= SetData::kMaxKeys && !data.contains(set.key))
            refuse_input("a world may have at most 65,536 keys");
        core_.set_data(set.key, set.value);
    }

    void operator()(const GameInput& input) {
        require_target(input.entity);
        core_.emit(input);
    }

    void operator()(const JudgedRay& ray) {
        const bool hits = ray.body != BodyId::kNone;
        if (hits && core_.dynamics().find(ray.body) == nullptr) refuse_input("the body that was hit has gone");
        core_.emit(RaycastEvent{hits ? core_.entity_of(ray.body) : EntityId::kNone, ray.body, ray.point, ray.normal,
                                ray.distance, ray.surface});
    }

    void operator()(const Shot& shot) {
        validate(shot);
        const Polar<Length> path = polar(offset_between(shot.from, shot.to));
        const std::optional<BodyHit> hit = vehicles_.cast_ray(shot.from, path, {.ignore = core_.main_body(shot.by)});
        core_.emit(answer<RaycastEvent>(hit, shot.to, path));
        if (!hit) return;
        for (System* system : core_.systems()) {
            if (system->take_shot(shot, *hit, path.direction)) return;
        }
        core_.dynamics().apply_impulse(hit->body, along(path.direction, shot.impulse), hit->point);
        // Whatever dents does so as for an impact of the same impulse.
        const Speed speed = to<Speed>(square_root(shot.impulse / Impact::kImpulsePerSpeedSquared));
        core_.tell_systems(
            {Impact{core_.entity_of(hit->body), hit->point, path.direction, std::min(speed, limits::kSpeed)}});
    }

    // The systems that keep what these two set also check it, since a snapshot can hold the same.
    void operator()(const Shove& /*shove*/) { tell_systems(); }
    void operator()(const SetPlayers& /*players*/) { tell_systems(); }

    /// The commands that a system defines are its own to check.
    template <class... Alternatives>
    void operator()(const std::variant<Alternatives...>& /*own*/) {
        tell_systems();
    }

private:
    void tell_systems() { core_.tell_systems(command_); }

    void require_target(EntityId target) const {
        if (core_.find_entity(target) == nullptr) refuse_input("the target does not exist");
    }

    BodyId main_body(EntityId target) const {
        require_target(target);
        const BodyId body = core_.main_body(target);
        if (body == BodyId::kNone) refuse_input("the target has no main body");
        return body;
    }

    static Polar<Length> path_between(const WorldPoint& from, const WorldPoint& until) {
        validate(from);
        validate(until);
        const Polar<Length> path = polar(offset_between(from, until));
        return path.length == Length{} ? Polar<Length>{{}, kAxisY} : path;
    }

    static QueryFilter filter_of(std::uint32_t mask) { return {.filter = {.layers = 0xffffffff, .mask = mask}}; }

    static SharedConvex query_shape(const ConvexDef& def) {
        SharedConvex convex = make_convex(def);
        if (!Aabb{}.inflated(limits::kMaxMovingReach).contains(convex->bounds())) {
            refuse_input("a query's shape may reach at most 256 m from its origin");
        }
        return convex;
    }

    template <class Answer>
    Answer answer(const std::optional<BodyHit>& hit, const WorldPoint& end, const Polar<Length>& path) const {
        if (!hit) return {.point = end, .distance = path.length};
        return {core_.entity_of(hit->body), hit->body, hit->point, hit->normal, hit->distance, hit->material.surface};
    }

    WorldCore& core_;
    const VehicleSystem& vehicles_;
    const Command& command_;
};

}  // namespace

void run_command(WorldCore& core, const VehicleSystem& vehicles, const Command& command) {
    std::visit(CommandRunner(core, vehicles, command), command.action);
}

}  // namespace crumple::sim
