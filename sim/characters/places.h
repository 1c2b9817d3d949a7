// Where people sit in a vehicle, and where they get out.
#pragma once

#include <optional>
#include <span>

#include "sim/core/character_data.h"
#include "sim/core/world_core.h"

namespace crumple::sim {

bool is_chassis(const WorldCore& core, BodyId body);

/// At least 1.
std::size_t place_count(const WorldCore& core, BodyId chassis);

/// In the frame of a vehicle with these places and bounds. Any index is safe.
Offset position_of_place(std::span<const Offset> places, const Aabb& bounds, PlaceIndex place);
Offset position_of_place(const WorldCore& core, const Body& chassis, PlaceIndex place);

/// The first place for the feet that has room and no wall on the way to it: on the side of the one who sits at `from`,
/// on the other side, behind, ahead, on top.
std::optional<WorldPoint> way_out_of(const Dynamics& dynamics, const Body& chassis, const Offset& from,
                                     const Convex& figure, const Filter& filter);

}  // namespace crumple::sim
