#include "sim/world/command_runner.h"

#include <algorithm>

#include "sim/core/blast.h"
#include "sim/dynamics/validation.h"
#include "sim/math/checks.h"
#include "sim/world/queries.h"
#include "sim/world/ray_cast.h"
#include "sim/world/systems.h"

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
    CommandRunner(WorldCore& core, const Systems& systems, const Command& command)
        : core_(core), systems_(systems), command_(command) {}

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
        core_.emit(ExplosionEvent{blast.by, blast.position, blast.inner_radius, blast.outer_radius, blast.impulse});
        // What it breaks loose is then pushed with the rest.
        tell_systems();
        push_bodies(core_, blast, core_.dynamics().bodies_near(blast.position, blast.outer_radius));
    }

    void operator()(const Repair& repair) {
        require_target(repair.target);
        tell_systems();
    }

    void operator()(const Raycast& ray) { core_.emit(answer(core_, systems_, ray)); }
    void operator()(const Sweep& sweep) { core_.emit(answer(core_, sweep)); }
    void operator()(const Overlap& overlap) { core_.emit(answer(core_, overlap)); }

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
                                ray.distance, ray.surface, ray.id, ray.limb});
    }

    void operator()(const Shot& shot) {
        validate(shot);
        const Polar<Length> path = polar(offset_between(shot.from, shot.to));
        const std::optional<RayHit> hit =
            shot.judged ? landing_of(*shot.judged, shot.by)
                        : cast_ray(core_, systems_, shot.from, path, {.ignore = core_.main_body(shot.by)});
        const Direction direction = shot.judged && hit ? shot.judged->direction : path.direction;
        const RaycastEvent met = answer_to_ray(core_, hit, {.from = shot.from, .to = shot.to, .id = shot.id});
        core_.emit(met);
        core_.emit(ShotEvent{shot.by, shot.from, shot.judged ? shot.judged->seen_tick : core_.tick() - 1, met.hit,
                             met.body, met.limb, met.point, shot.damage, shot.id});
        if (!hit) return;
        for (System* system : core_.systems()) {
            if (system->take_shot(shot, *hit, direction)) return;
        }
        core_.dynamics().apply_impulse(hit->body, along(direction, shot.impulse), hit->point);
        // Whatever dents does so as for an impact of the same impulse.
        const Speed speed = to<Speed>(square_root(shot.impulse / Impact::kImpulsePerSpeedSquared));
        core_.tell_systems(
            {Impact{core_.entity_of(hit->body), hit->point, direction, std::min(speed, limits::kSpeed), shot.by}});
    }

    void operator()(const ChangeBody& change) {
        main_body(change.target);
        validate(change.changes);
        systems_.vehicles.check_changes(change.target, change.changes);
        tell_systems();
    }

    void operator()(const SetGravity& change) {
        core_.set_gravity(change.gravity);
        tell_systems();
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

    /// An earlier command of the step may have broken what was hit, so a short ray finds it again.
    std::optional<RayHit> landing_of(const JudgedRay& ray, EntityId shooter) const {
        constexpr Length kStub = 0.005_m;
        if (ray.body == BodyId::kNone) return std::nullopt;
        validate(ray.point);
        validate_direction(ray.direction);
        // A limb may reach out of the body that it belongs to.
        if (!ray.limb.empty() && core_.dynamics().find(ray.body) != nullptr) {
            return RayHit{{ray.body, 0, ray.distance, ray.point, -ray.direction, {.surface = ray.surface}}, ray.limb};
        }
        std::optional<RayHit> hit = cast_ray(core_, systems_, ray.point - along(ray.direction, kStub),
                                             {kStub * 2, ray.direction}, {.ignore = core_.main_body(shooter)});
        if (hit) hit->distance = ray.distance;
        return hit;
    }

    WorldCore& core_;
    const Systems& systems_;
    const Command& command_;
};

}  // namespace

QueryId query_id_of(const Command& command) {
    return std::visit(
        [](const auto& action) -> QueryId {
            if constexpr (requires { action.id; }) return action.id;
            return 0;
        },
        command.action);
}

void run_command(WorldCore& core, const Systems& systems, const Command& command) {
    std::visit(CommandRunner(core, systems, command), command.action);
}

}  // namespace crumple::sim
