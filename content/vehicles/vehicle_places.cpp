#include "content/vehicles/vehicle_places.h"

#include <algorithm>
#include <vector>

#include "content/reading/settings.h"
#include "sim/collision/shape_query.h"

namespace crumple::content {
namespace {

using namespace sim::literals;

/// The cabin is the stretch of the roof that is nearly as high as any. People sit with their heads just under it, from
/// its front: in two rows and side by side, as far as it has room.
std::vector<sim::Offset> places_under_roof(const sim::Shape& shape) {
    constexpr int kProbes = 64;
    constexpr sim::Length kSeatedHeight = 1.09_m;
    constexpr sim::Length kRowSpacing = 0.85_m;
    const sim::Aabb& bounds = shape.bounds();
    const sim::Length aside = bounds.size().x >= 1.3_m ? std::min(bounds.size().x / 5, 0.55_m) : sim::Length{};
    std::vector<sim::Offset> roof;
    for (int probe = 1; probe < kProbes; ++probe) {
        const sim::Offset above{bounds.centre().x + aside, bounds.high.y + 1_m,
                                bounds.high.z - bounds.size().z * probe / kProbes};
        if (const auto hit = cast_ray(shape, {above, -sim::kAxisY, bounds.size().y + 1_m})) roof.push_back(hit->point);
    }
    if (roof.empty()) return {};
    const sim::Length top = std::ranges::max(roof, {}, &sim::Offset::y).y;
    std::erase_if(roof, [&](const sim::Offset& point) { return point.y < top - bounds.size().y / 6; });
    const sim::Length stretch = roof.front().z - roof.back().z;
    const sim::Length floor = std::max(top - kSeatedHeight, bounds.low.y);
    std::vector<sim::Offset> places;
    for (int row = 0; row < (stretch >= 1.2_m ? 2 : 1); ++row) {
        const sim::Length z = roof.front().z - std::min(stretch / 4, 0.5_m) - std::min(kRowSpacing, stretch / 2) * row;
        places.push_back({bounds.centre().x + aside, floor, z});
        if (aside > sim::Length{}) places.push_back({bounds.centre().x - aside, floor, z});
    }
    return places;
}

}  // namespace

void read_places(const TypeLayers& layers, bool is_for_model, sim::VehicleType& type) {
    type.places.clear();
    for (const Field& table : is_for_model ? layers.shapeless() : layers.all()) {
        if (table["shape"]) type.places.clear();
        if (!table["places"]) continue;
        read_setting(table["places"], type.places);
        if (type.places.empty()) table["places"].fail("must have the driver's place at least");
        check_settings(table, [&] { validate(type); });
    }
    if (type.places.empty()) type.places = places_under_roof(sim::Shape(type.shape));
}

}  // namespace crumple::content
