#include "sim/characters/loads.h"

#include <algorithm>
#include <utility>

#include "sim/math/assert.h"

namespace crumple::sim {
namespace {

constexpr Length kLoadClearance = 0.03_m;

// On its axis, level with its arms.
WorldPoint chest_of(const Dynamics& dynamics, const Character& character) {
    const CharacterState& state = character.state;
    const Body* chassis = dynamics.find(state.vehicle);
    if (chassis != nullptr) return state.feet + along(chassis->basis.y, character.build.height / 4);
    return state.feet + Offset{{}, character.build.figure(state.posture).height * 3 / 5, {}};
}

Pose centred_at(const Body& load, const WorldPoint& centre, const Quat& rotation) {
    return {centre - rotate(rotation, load.shape->bounds().centre()), rotation};
}

bool has_room(const Dynamics& dynamics, const Body& load, const Pose& pose) {
    return std::ranges::all_of(load.shape->children(), [&](const ShapeChild& child) {
        return dynamics.overlapping(*child.convex, pose, {load.traits.filter}).empty();
    });
}

// How far a level line from a point in or near a body runs before it has left the body's box.
Length distance_out_of(const Body& body, const WorldPoint& from, const Direction& direction) {
    const Aabb& bounds = body.shape->bounds();
    const Offset start = body.pose().to_local(from);
    const Direction way = unrotate(body.basis, direction);
    Length least = component_sum(bounds.size());
    for (int axis = 0; axis < 3; ++axis) {
        if (abs(way[axis]) < 0.01_ratio) continue;
        const Length side = way[axis] > Ratio{} ? bounds.high[axis] : bounds.low[axis];
        least = std::min(least, to<Length>((side - start[axis]) / way[axis]));
    }
    return std::max(least, Length{});
}

// Ahead, to either side or behind, and else overhead: clear of its carrier and its vehicle, and on this side of walls.
Pose place_to_release(const Dynamics& dynamics, const Character& character, const Body& load) {
    const CharacterState& state = character.state;
    const Body* chassis = dynamics.find(state.vehicle);
    const Offset half = load.shape->bounds().size() / 2;
    WorldPoint chest = chest_of(dynamics, character);
    chest.y = std::max(chest.y, state.feet.y + to<Coordinate>(half.y + kLoadClearance));
    const QueryFilter filter{load.traits.filter, chassis != nullptr ? chassis->id : state.body};
    for (const Angle turn : {Angle{}, kPi / 2, -kPi / 2, kPi}) {
        const Quat rotation = rotation_about(kAxisY, character.gaze().yaw + turn);
        const Direction ahead = rotate(rotation, kAxisZ);
        const Length distance =
            kLoadClearance + (chassis != nullptr ? distance_out_of(*chassis, chest, ahead) + half.x + half.z
                                                 : character.build.figure(state.posture).radius + half.z);
        const Pose pose = centred_at(load, chest + along(ahead, distance), rotation);
        if (!dynamics.cast_ray(chest, ahead, distance, filter) && has_room(dynamics, load, pose)) return pose;
    }
    const Length top = chassis != nullptr ? distance_out_of(*chassis, chest, kAxisY)
                                          : character.build.figure(state.posture).height * 2 / 5;
    const Length rise = top + half.y + kLoadClearance;
    const Pose overhead = centred_at(load, chest + along(kAxisY, rise), rotation_about(kAxisY, state.heading));
    if (!dynamics.cast_ray(chest, kAxisY, rise, filter) && has_room(dynamics, load, overhead)) return overhead;
    return load.pose();
}

}  // namespace

const char* why_not_carried(const WorldCore& core, const Character& character, BodyId id) {
    const Body* body = core.dynamics().find(id);
    if (body == nullptr) return "the load does not exist";
    const BodyRecord& record = core.record_of(id);
    if (!body->is_dynamic() || !record.part.empty() || !core.find_entity(record.entity)->kind.holds<BodyDef>())
        return "only a plain dynamic body can be carried";
    if (body->traits.sensor) return body->traits.ghost ? "someone carries that" : "a sensor cannot be carried";
    if (body->mass.mass > character.build.carry_mass) return "the load is over the character's carry_mass";
    return is_jointed(*body) ? "a joint holds the load" : nullptr;
}

BodyId load_in_reach(const WorldCore& core, const Character& character) {
    const Dynamics& dynamics = core.dynamics();
    const WorldPoint chest = chest_of(dynamics, character);
    BodyId nearest = BodyId::kNone;
    Length reach = PickUp::kReach * to<Tuning>(character.build.height / CharacterType{}.height);
    for (const BodyId body : dynamics.bodies_near(chest, reach)) {
        if (why_not_carried(core, character, body) != nullptr) continue;
        const Polar<Length> way = polar(offset_between(chest, dynamics.nearest_surface(body, chest).point));
        if (way.length >= reach) continue;
        const auto between = way.length > kLoadClearance
                                 ? dynamics.cast_ray(chest, way.direction, way.length - kLoadClearance,
                                                     {character.def.filter, character.state.body})
                                 : std::nullopt;
        if (between && between->body != body) continue;
        reach = way.length;
        nearest = body;
    }
    return nearest;
}

void take_load(WorldCore& core, Character& character, BodyId body) {
    CRUMPLE_ASSERT(character.state.load == BodyId::kNone && why_not_carried(core, character, body) == nullptr);
    character.state.load = body;
    core.dynamics().set_ghost(body, true);
    hold_load(core, character);
    core.emit(CharacterEvent{CarryEvent{core.entity_of(character.state.body), core.entity_of(body), true}});
}

void hold_load(WorldCore& core, Character& character) {
    const CharacterState& state = character.state;
    if (state.load == BodyId::kNone) return;
    Dynamics& dynamics = core.dynamics();
    const Body& load = dynamics.body(state.load);
    const Body* chassis = dynamics.find(state.vehicle);
    const Quat rotation = chassis != nullptr ? chassis->rotation : rotation_about(kAxisY, state.heading);
    const Direction ahead = rotate(rotation, kAxisZ);
    const WorldPoint chest = chest_of(dynamics, character);
    const Length half_depth = load.shape->bounds().size().z / 2;
    Length front = character.build.radius / 2 + half_depth * 2;
    // At a wall it is hugged closer, so that it does not show on the far side.
    if (chassis == nullptr) {
        if (const auto wall = dynamics.cast_ray(chest, ahead, front, {load.traits.filter, state.body}))
            front = wall->distance;
    }
    dynamics.set_pose(load.id, centred_at(load, chest + along(ahead, front - half_depth), rotation));
    dynamics.set_velocity(load.id, state.velocity, chassis != nullptr ? chassis->angular_velocity : AngularVelocity{});
}

void release_load(WorldCore& core, Character& character, Speed speed) {
    const BodyId load = std::exchange(character.state.load, BodyId::kNone);
    if (load == BodyId::kNone) return;
    Dynamics& dynamics = core.dynamics();
    const Pose pose = place_to_release(dynamics, character, dynamics.body(load));
    dynamics.set_ghost(load, false);
    dynamics.set_pose(load, pose);
    dynamics.set_velocity(load, character.state.velocity + along(character.gaze().direction(), speed), {});
    dynamics.keep_awake(load);
    core.emit(CharacterEvent{CarryEvent{core.entity_of(character.state.body), core.entity_of(load), false, speed}});
}

Speed throwing_speed(const WorldCore& core, const Character& character) {
    const Number lightness = character.build.carry_mass / (core.dynamics().body(character.state.load).mass.mass * 4);
    return to<Speed>(character.build.throw_speed * square_root(std::min(lightness, 1_number)));
}

}  // namespace crumple::sim
