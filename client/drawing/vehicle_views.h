#pragma once

#include "client/drawing/cast.h"

namespace crumple::client::drawing {

/// In the entity's frame.
struct WheelPlace {
    /// Its centre at rest, and now.
    Float3 hub{};
    Float3 centre{};
    Rotation turn{0, 0, 0, 1};
};

/// The figure is a chassis, and has this wheel.
WheelPlace place_of_wheel(const Figure& figure, const Body& body, std::uint32_t wheel);

/// Its `wheels` point into the list given, which it fills.
VehicleView view_of_vehicle(const Figure& figure, const Body& body, std::vector<WheelView>& wheels);

/// Adds those of a dentable main body.
void add_zones(const Figure& figure, std::vector<ZoneState>& zones);

}  // namespace crumple::client::drawing
