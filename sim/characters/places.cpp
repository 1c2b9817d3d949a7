#include "sim/characters/places.h"

#include <algorithm>

#include "sim/vehicles/vehicle_type.h"

namespace crumple::sim {
namespace {

std::span<const Offset> places_of(const WorldCore& core, BodyId chassis) {
    const auto* def = core.find_entity(core.entity_of(chassis))->kind.get_if<VehicleDef>();
    const VehicleType* type = def != nullptr ? core.find_asset<VehicleType>(def->type) : nullptr;
    return type != nullptr ? type->places : std::span<const Offset>{};
}

}  // namespace

bool is_chassis(const WorldCore& core, BodyId body) {
    const BodyRecord* record = core.find_record(body);
    return record != nullptr && record->part.empty() && core.find_entity(record->entity)->kind.holds<VehicleDef>();
}

std::size_t place_count(const WorldCore& core, BodyId chassis) {
    return std::max<std::size_t>(places_of(core, chassis).size(), 1);
}

Offset position_of_place(std::span<const Offset> places, const Aabb& bounds, PlaceIndex place) {
    return place < places.size() ? places[place] : Offset{bounds.size().x / 5, bounds.low.y, bounds.centre().z};
}

Offset position_of_place(const WorldCore& core, const Body& chassis, PlaceIndex place) {
    return position_of_place(places_of(core, chassis.id), chassis.shape->bounds(), place);
}

std::optional<WorldPoint> way_out_of(const Dynamics& dynamics, const Body& chassis, const Offset& from,
                                     const Convex& figure, const Filter& filter) {
    constexpr Length kClearance = 0.1_m;
    const Aabb around = chassis.shape->bounds().transformed({chassis.basis});
    const Aabb& bounds = chassis.shape->bounds();
    const Offset reach = bounds.size() / 2;
    const Length aside = figure.view().radius + kClearance;
    const Offset middle = around.centre();
    const Basis& axes = chassis.basis;
    const Offset abreast = middle + along(axes.z, from.z - bounds.centre().z);
    const auto beside = [&](const Offset& start, const Direction& side, Length distance) {
        const Offset place = start + along(direction_of(Direction{side.x, {}, side.z}), distance + aside);
        return Offset{place.x, around.low.y + kClearance, place.z};
    };
    const Direction near_side = from.x < Length{} ? -axes.x : axes.x;
    for (const Offset& feet :
         {beside(abreast, near_side, reach.x), beside(abreast, -near_side, reach.x), beside(middle, -axes.z, reach.z),
          beside(middle, axes.z, reach.z), Offset{middle.x, around.high.y + kClearance, middle.z}}) {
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
