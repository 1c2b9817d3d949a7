#include "client/drawing/running_gear.h"

#include "client/drawing/solids.h"
#include "client/view/floats.h"
#include "sim/vehicles/vehicle.h"

namespace crumple::client::drawing {
namespace {

/// A band round one side's wheels as they stand at rest.
Polygons track_band(const sim::VehicleType& type, std::size_t side, std::uint32_t material) {
    std::vector<sim::Offset> points;
    for (std::size_t wheel = side; wheel < type.wheel_count(); wheel += 2) {
        const sim::Offset hub = type.hub_of(wheel);
        for (const sim::Offset& point : loose_wheel_hull(type, wheel).points)
            points.push_back(point + (point - hub) / 12);
    }
    const sim::SharedConvex hull = sim::try_make_hull(points);
    Polygons band = hull ? polygons_of(hull->view(), material) : Polygons{};
    std::erase_if(band, [](const Polygon& face) { return std::abs(face.normal()[0]) > 0.7F; });
    append(band, reversed(band, material));
    return band;
}

Polygons rod(const Float3& from, const Float3& until, float radius, std::uint32_t material) {
    const Float3 axis = unit_or(until - from, kUp);
    const float reach = length(until - from);
    Polygons polygons = lathe(from, axis, {0, radius}, {reach, radius}, 8, material);
    append(polygons, lathe(from, axis, {0, 0, -1, 0}, {0, radius, -1, 0}, 8, material));
    append(polygons, lathe(from, axis, {reach, radius, 1, 0}, {reach, 0, 1, 0}, 8, material));
    return polygons;
}

}  // namespace

Polygons car_wheel(const sim::VehicleType& type, std::uint32_t wheel, Store& store) {
    constexpr int kSteps = 20;
    const Float3 hub = floats(type.hub_of(wheel));
    const std::array size = float_array(type.axle_of(wheel).width, type.axle_of(wheel).radius);
    Polygons polygons;
    for (const Float3& axis : {kLeft, kLeft * -1}) {
        const auto band = [&](LathePoint from, LathePoint until, const std::string& material) {
            for (LathePoint* point : {&from, &until}) {
                point->along *= size[0] / 2;
                point->radius *= size[1];
            }
            return lathe(hub, axis, from, until, kSteps, store.stock_material(material));
        };
        append(polygons, band({0, 1}, {0.7F, 1}, "tyre"));
        append(polygons, band({0.7F, 1}, {1, 0.9F, 1, 0.3F}, "tyre"));
        append(polygons, band({1, 0.9F, 1, 0.3F}, {1, 0.66F, 1, 0}, "tyre"));
        append(polygons, band({1, 0.66F, 1, 0}, {0.85F, 0.57F, 1, -0.3F}, "metal"));
        append(polygons, band({0.85F, 0.22F, 1, 0.2F}, {1, 0, 1, 0}, "metal"));
        // Spokes show that it turns.
        Polygons spokes = band({0.85F, 0.57F, 1, 0}, {0.85F, 0.22F, 1, 0}, "metal");
        for (std::size_t step = 0; step < spokes.size(); ++step) {
            if (step % 4 >= 2) spokes[step].material = store.stock_material("tyre");
        }
        append(polygons, std::move(spokes));
    }
    return labelled(std::move(polygons), {LookPart::Kind::kWheel, wheel});
}

Polygons running_gear(const sim::VehicleType& type, Store& store) {
    Polygons polygons;
    if (type.tracks) {
        for (const std::size_t side : {0U, 1U}) append(polygons, track_band(type, side, store.stock_material("tyre")));
    }
    const Float3 middle = floats(type.centre_of_mass);
    for (std::size_t wheel = 0; !type.foils.empty() && wheel < type.wheel_count(); ++wheel) {
        const Float3 hub = floats(type.hub_of(wheel));
        append(polygons, rod(hub, {0, middle[1], hub[2]}, hub[1] / 7, store.stock_material("metal")));
    }
    for (const sim::Propeller& propeller : type.propellers) {
        // Blades that would clear the ground, or the keel's line.
        const Float3 hub = floats(propeller.position);
        const float radius = std::max(0.7F * std::abs(hub[1]), 0.15F);
        for (const Float3& blade : {kLeft * radius, kUp * radius}) {
            append(polygons, rod(hub - blade, hub + blade, 0.04F, store.stock_material("trim")));
        }
        if (hub[1] < middle[1] / 2)
            append(polygons, rod(hub, {hub[0], 2 * middle[1], hub[2]}, 0.06F, store.stock_material("trim")));
    }
    return polygons;
}

}  // namespace crumple::client::drawing
