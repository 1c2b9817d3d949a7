#include "sim/characters/character_boarding.h"

namespace crumple::sim {

bool is_chassis(const WorldCore& core, BodyId body) {
    const BodyRecord& record = core.record_of(body);
    return record.part.empty() && core.find_entity(record.entity)->kind.holds<VehicleDef>();
}

BodyId chassis_in_reach(const WorldCore& core, const WorldPoint& point, const std::function<bool(BodyId)>& is_free) {
    BodyId nearest = BodyId::kNone;
    Length reach = EnterVehicle::kReach;
    for (const BodyId body : core.dynamics().bodies_near(point, reach)) {
        if (!is_chassis(core, body) || !is_free(body)) continue;
        const Length distance = core.dynamics().nearest_surface(body, point).distance;
        if (distance >= reach) continue;
        reach = distance;
        nearest = body;
    }
    return nearest;
}

std::optional<WorldPoint> way_out_of(const Dynamics& dynamics, const Body& chassis, const Convex& figure,
                                     const Filter& filter) {
    constexpr Length kClearance = 0.1_m;
    const Aabb around = chassis.shape->bounds().transformed({chassis.basis});
    const Aabb& bounds = chassis.shape->bounds();
    const Offset reach = bounds.size() / 2;
    const Length aside = figure.view().radius + kClearance;
    const Offset middle = around.centre();
    const auto beside = [&](const Direction& side, Length distance) {
        const Offset place = middle + along(direction_of(Direction{side.x, {}, side.z}), distance + aside);
        return Offset{place.x, around.low.y + kClearance, place.z};
    };
    const Basis& axes = chassis.basis;
    for (const Offset& feet : {beside(axes.x, reach.x), beside(-axes.x, reach.x), beside(-axes.z, reach.z),
                               beside(axes.z, reach.z), Offset{middle.x, around.high.y + kClearance, middle.z}}) {
        const Offset waist = feet + figure.bounds().centre();
        const Polar<Length> way = polar(waist - middle);
        if (dynamics.overlapping(figure, {chassis.origin + feet}, {filter}).empty() &&
            !dynamics.cast_ray(chassis.origin + middle, way.direction, way.length, {filter, chassis.id})) {
            return chassis.origin + feet;
        }
    }
    return std::nullopt;
}

}  // namespace crumple::sim
